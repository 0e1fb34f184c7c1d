"""Read Picasa's faces, stars and captions from the .picasa.ini of each folder. The faces' names may be elsewhere."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path

from faceorg.errors import InputError
from faceorg.exchange.tags.markup import parse, read_bytes
from faceorg.exchange.tags.regions import Region
from faceorg.exchange.tags.xmp import MAX_REGIONS
from faceorg.geometry import Box
from faceorg.photos.details import Details, as_caption, as_keywords
from faceorg.text import caseless, decode_text

Sections = dict[str, dict[str, str]]

_INI_NAMES = (".picasa.ini", ".Picasa.ini", "Picasa.ini", "picasa.ini")
_FACE = re.compile(r"rect64\(([0-9a-f]{1,16})\)\s*,\s*([0-9a-f]+)")
_CONTACT = re.compile(rb"(<contact\s[^<>]*?)/?>")
_NOBODY = {"", "f" * 16}  # a face that was not named, or was ignored
_ACCOUNT = re.compile(r"_lh,[0-9a-f]*$")  # [Contacts] may hold a web album's account in place of a name


class Picasa:
    """A reader that caches Picasa's files. It calls `failed` with the path and cause of each damaged one.

    `archive` are the folders to search for a contact that no file near its photo names.
    """

    def __init__(self, failed: Callable[[Path, str], None], archive: Sequence[Path] = ()) -> None:
        self._failed, self._archive = failed, archive
        self._ini = lru_cache(64)(self._read_ini)
        self._contacts_of = lru_cache(64)(lambda folder: contacts_in(self._ini(folder)))
        self._address_book = lru_cache(64)(self._read_address_book)

    def regions(self, photo: Path) -> list[Region]:
        named = ((self._name(contact, photo.parent), contact, box) for contact, box in self._faces(photo))
        return [Region(name, box, f"picasa:{contact}") for name, contact, box in named if name]

    def unnamed(self, photo: Path) -> list[str]:
        """Return the ids of a photo's contacts whose names are nowhere to be found."""
        return [contact for contact, _ in self._faces(photo) if not self._name(contact, photo.parent)]

    def details(self, photo: Path) -> Details:
        section = self._ini(photo.parent).get(caseless(photo.name), {})
        return Details(
            caption=as_caption(section.get("caption")),
            favourite=section.get("star", "").lower() == "yes" or None,
            keywords=as_keywords(section.get("keywords", "").split(",")),
        )

    @staticmethod
    def files(folder: Path) -> list[Path]:
        """Return the paths that a folder's ini file may have."""
        return [folder / name for name in _INI_NAMES]

    def _faces(self, photo: Path) -> list[tuple[str, Box]]:
        return parse_faces(self._ini(photo.parent).get(caseless(photo.name), {}).get("faces", ""))[:MAX_REGIONS]

    def _name(self, contact: str, folder: Path) -> str | None:
        return next((known[contact] for known in self._contacts(folder) if contact in known), None)

    def _contacts(self, folder: Path) -> Iterator[dict[str, str]]:
        """Yield the tables from contact id to name that apply to a folder, the nearest first."""
        for each in (folder, *folder.parents):
            yield self._contacts_of(each)
            yield self._address_book(each / "contacts.xml")
        if local := os.environ.get("LOCALAPPDATA"):
            yield self._address_book(Path(local, "Google/Picasa2/contacts/contacts.xml"))
        yield self._address_book(Path.home() / "Library/Application Support/Google/Picasa3/contacts/contacts.xml")
        yield self._contacts_anywhere

    @cached_property
    def _contacts_anywhere(self) -> dict[str, str]:
        """Return the contacts of the whole archive. An address book beats ini files, and those must agree."""
        books: dict[str, set[str]] = {}
        inis: dict[str, set[str]] = {}
        for folder, _, files in (found for root in self._archive for found in os.walk(root)):
            tables = [(books, self._address_book(Path(folder, one))) for one in files if one.lower() == "contacts.xml"]
            if not set(files).isdisjoint(_INI_NAMES):
                tables.append((inis, self._contacts_of(Path(folder))))
            for known, table in tables:
                for contact, name in table.items():
                    known.setdefault(contact, set()).add(name)
        return {contact: min(names) for contact, names in (inis | books).items() if len(names) == 1}

    def _read_ini(self, folder: Path) -> Sections:
        sections: Sections = {}
        for path in filter(os.path.isfile, self.files(folder)):
            try:
                for title, section in parse_ini(read_bytes(path), partial(self._failed, path)).items():
                    sections[title] = section | sections.get(title, {})
            except InputError as error:
                self._failed(path, str(error))
        return sections

    def _read_address_book(self, path: Path) -> dict[str, str]:
        data = b""
        try:
            if os.path.isfile(path):  # noqa: PTH113 (never raises)
                data = read_bytes(path)
                return parse_address_book(data)
        except InputError as error:
            self._failed(path, str(error))
        contacts: dict[str, str] = {}
        for entry in _CONTACT.findall(data):  # those that are whole, of a damaged file
            with suppress(InputError):
                contacts |= parse_address_book(entry + b"/>")
        return contacts


def _refuse(cause: str) -> None:
    raise InputError(cause)


def parse_ini(data: bytes, damaged: Callable[[str], None] = _refuse) -> Sections:
    """Parse an ini file. configparser would reject the repeated sections and stray lines that Picasa leaves.

    A line that cannot be decoded is left out. If it may bear on a face, `damaged` is called with the cause.
    """
    sections: Sections = {}
    section: dict[str, str] = {}
    title = ""
    for number, line in enumerate(re.split(r"\r\n|[\r\n]", decode_text(data, "replace").rstrip("\0")), 1):
        key, equals, value = (part.strip() for part in line.partition("="))
        is_title = key.startswith("[")
        if "\ufffd" in line or "\0" in line:
            if is_title or not equals or title.startswith("contacts") or not key.isalnum() or key.lower() == "faces":
                damaged(f"its line {number} is not UTF-8 text; save it as UTF-8")
            if is_title or not equals:  # the lines that follow must not go to the photo before
                title, section = "", {}
        elif is_title:
            title = caseless(line.strip()[1:].rpartition("]")[0].strip())
            section = sections.setdefault(title, {})
        elif equals:
            section[key.lower()] = re.sub(r"""^(["'])(.*)\1$""", r"\2", value)
    return sections


def parse_faces(value: str) -> list[tuple[str, Box]]:
    """Return contact ids with their boxes. A rect64 is left, top, right and bottom, with leading zeros dropped."""
    faces = []
    for packed, contact in _FACE.findall(value.lower()):
        left, top, right, bottom = ((int(packed, 16) >> shift & 0xFFFF) / 0xFFFF for shift in (48, 32, 16, 0))
        if _id(contact) not in _NOBODY and (box := Box.from_edges(left, top, right, bottom).clipped()):
            faces.append((_id(contact), box))
    return faces


def contacts_in(sections: Sections) -> dict[str, str]:
    older = {key: value for key, value in sections.get("contacts", {}).items() if not _ACCOUNT.search(value)}
    entries = (older | sections.get("contacts2", {})).items()
    return {_id(key): name for key, value in entries if (name := value.split(";")[0].strip())}


def parse_address_book(data: bytes) -> dict[str, str]:
    return {_id(one.get("id", "")): name for one in parse(data).iter("{*}contact") if (name := one.get("name"))}


def _id(written: str) -> str:
    return written.strip().lower().lstrip("0")
