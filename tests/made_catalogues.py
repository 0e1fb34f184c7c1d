"""Small digiKam and Apple Photos catalogues, made from the `photos` fixture."""

import shutil
import sqlite3
from contextlib import closing

from PIL import Image

PLACES = [(120, 140), (360, 140), (600, 140)]
"""The centres of the faces in a row of portraits."""

_DIGIKAM = """
CREATE TABLE Settings (keyword, value);
CREATE TABLE AlbumRoots (id, identifier, specificPath);
CREATE TABLE Albums (id, albumRoot, relativePath);
CREATE TABLE Images (id, album, name, status, category, modificationDate, fileSize);
CREATE TABLE ImageInformation (imageid, creationDate, digitizationDate, orientation, width, height);
CREATE TABLE Tags (id, pid, name);
CREATE TABLE TagProperties (tagid, property, value);
CREATE TABLE ImageTags (imageid, tagid);
CREATE TABLE ImageTagProperties (imageid, tagid, property, value);
INSERT INTO Settings VALUES ('DBVersion', '16'), ('DBVersionRequired', '16');
INSERT INTO AlbumRoots VALUES (1, 'volumeid:?uuid=1234', '/old/Pictures');
INSERT INTO Albums VALUES (1, 1, '/');
INSERT INTO Tags VALUES (1, 0, 'Personen'), (2, 1, 'Unbekannt'), (3, 1, 'Ann'), (4, 1, 'Bob'), (5, 0, 'Ann');
INSERT INTO TagProperties VALUES (2, 'person', NULL), (2, 'unknownPerson', NULL), (3, 'person', ''), (4, 'person', '');
"""
UNKNOWN, ANN, BOB, OTHER_ANN = 2, 3, 4, 5

_APPLE = """
PRAGMA journal_mode = WAL;
CREATE TABLE {assets} (Z_PK, ZDIRECTORY, ZFILENAME, ZTRASHEDSTATE, ZWIDTH, ZHEIGHT, {edited}, ZDATECREATED);
CREATE TABLE ZADDITIONALASSETATTRIBUTES (ZASSET, ZTIMEZONEOFFSET, ZALTERNATEIMPORTIMAGEDATE);
CREATE TABLE ZPERSON (Z_PK, ZFULLNAME, ZMERGETARGETPERSON);
CREATE TABLE ZDETECTEDFACE ({asset}, {person}, ZCENTERX, ZCENTERY, ZSIZE, ZNAMESOURCE);
INSERT INTO ZPERSON VALUES (2, '', NULL), (3, 'Ann', NULL), (4, 'Bob', NULL), (5, 'Ann', NULL), (6, 'Bobby', 4);
"""
MERGED_INTO_BOB = 6
OLD_NAMES = {"assets": "ZGENERICASSET", "edited": "ZHASADJUSTMENTS", "asset": "ZASSET", "person": "ZPERSON"}
NEW_NAMES = {"assets": "ZASSET", "edited": "ZADJUSTMENTSSTATE", "asset": "ZASSETFORFACE", "person": "ZPERSONFORFACE"}


def _size(file):
    with Image.open(file) as image:
        return image.size


class _Made:
    def run(self, script):
        with closing(sqlite3.connect(self.file)) as db:
            db.executescript(script)

    def insert(self, table, *values):
        with closing(sqlite3.connect(self.file)) as db, db:
            return db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values).lastrowid


class DigiKam(_Made):
    def __init__(self, folder):
        folder.mkdir()
        self.folder, self.file, self._count = folder, folder / "digikam4.db", 0
        self.run(_DIGIKAM)

    def photo(self, source, status=1, taken="2020-01-01T10:00:00.000"):
        self._count += 1
        shutil.copy(source, self.folder)
        self.insert("Images", self._count, 1, source.name, status, 1, "2020-01-01T10:00:00.000", source.stat().st_size)
        self.insert("ImageInformation", self._count, taken, None, 1, *_size(source))
        return self._count

    def face(self, photo, place, tag, kind="tagRegion"):
        x, y = PLACES[place]
        self.insert(
            "ImageTagProperties", photo, tag, kind, f'<rect x="{x - 50}" y="{y - 60}" width="100" height="120"/>'
        )


class Apple(_Made):
    def __init__(self, folder, names=NEW_NAMES):
        (folder / "database").mkdir(parents=True)
        (folder / "originals" / "A").mkdir(parents=True)
        self.folder, self.file = folder, folder / "database" / "Photos.sqlite"
        self._assets, self._sizes = names["assets"], {}
        self.run(_APPLE.format(**names))

    def photo(self, source, *, trashed=0, referenced=False, edited_to=None, taken=500, offset=0):
        photo = len(self._sizes) + 1
        self._sizes[photo] = size = edited_to or _size(source)
        if not referenced:
            shutil.copy(source, self.folder / "originals" / "A")
        directory = source.parent.as_posix() if referenced else "A"
        self.insert(self._assets, photo, directory, source.name, trashed, *size, bool(edited_to), taken)
        self.insert("ZADDITIONALASSETATTRIBUTES", photo, offset, 500)
        return photo

    def face(self, photo, place, person, source=1):
        (x, y), (width, height) = PLACES[place], self._sizes[photo]
        self.insert("ZDETECTEDFACE", photo, person, x / width, 1 - y / height, 110 / max(width, height), source)
