"""Read Picasa's faces. A .picasa.ini in each folder gives boxes and contact ids, and the names may be elsewhere."""

import os
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from faceorg.errors import InputError
from faceorg.exchange.tags.markup import parse, read_bytes
from faceorg.exchange.tags.regions import Region
from faceorg.exchange.tags.xmp import MAX_REGIONS
from faceorg.geometry import Box
from faceorg.text import caseless, decode_text

Sections = dict[str, dict[str, str]]

_INI_NAMES = (".picasa.ini", ".Picasa.ini", "Picasa.ini", "picasa.ini")
_FACE = re.compile(r"rect64\(([0-9a-f]{1,16})\)\s*,\s*([0-9a-f]+)")
_NOBODY = {"", "f" * 16}  # a face that was not named, or was ignored
_ACCOUNT = re.compile(r"_lh,[0-9a-f]*$")  # [Contacts] may hold a web album's account in place of a name


class Picasa:
    """A reader that caches Picasa's files. It calls `failed` with the path and cause of each unreadable one."""

    def __init__(self, failed: Callable[[Path, str], None]) -> None:
        self._failed = failed
        self._ini = lru_cache(64)(self._read_ini)
        self._address_book = lru_cache(64)(self._read_address_book)

    def regions(self, photo: Path) -> list[Region]:
        faces = parse_faces(self._ini(photo.parent).get(caseless(photo.name), {}).get("faces", ""))
        named = ((self._name(contact, photo.parent), box) for contact, box in faces[:MAX_REGIONS])
        return [Region(name, box) for name, box in named if name]

    @staticmethod
    def files(folder: Path) -> list[Path]:
        """Return the paths that a folder's ini file may have."""
        return [folder / name for name in _INI_NAMES]

    def _name(self, contact: str, folder: Path) -> str | None:
        return next((known[contact] for known in self._contacts(folder) if contact in known), None)

    def _contacts(self, folder: Path) -> Iterator[dict[str, str]]:
        """Yield the tables from contact id to name that apply to a folder, the nearest first."""
        for each in (folder, *folder.parents):
            yield contacts_in(self._ini(each))
            yield self._address_book(each / "contacts.xml")
        if local := os.environ.get("LOCALAPPDATA"):
            yield self._address_book(Path(local, "Google/Picasa2/contacts/contacts.xml"))
        yield self._address_book(Path.home() / "Library/Application Support/Google/Picasa3/contacts/contacts.xml")

    def _read_ini(self, folder: Path) -> Sections:
        sections: Sections = {}
        for path in filter(os.path.isfile, self.files(folder)):
            try:
                sections = parse_ini(read_bytes(path)) | sections
            except InputError as error:
                self._failed(path, str(error))
        return sections

    def _read_address_book(self, path: Path) -> dict[str, str]:
        try:
            return parse_address_book(read_bytes(path)) if os.path.isfile(path) else {}  # noqa: PTH113 (never raises)
        except InputError as error:
            self._failed(path, str(error))
            return {}


def parse_ini(data: bytes) -> Sections:
    """Parse an ini file. configparser would reject the repeated sections and stray lines that Picasa leaves."""
    try:
        text = decode_text(data)
    except UnicodeDecodeError as error:
        raise InputError("it is not UTF-8 text; save it as UTF-8") from error
    sections: Sections = {}
    section: dict[str, str] = {}
    for line in map(str.strip, re.split(r"[\r\n]+", text)):
        if line.startswith("[") and line.endswith("]"):
            section = sections.setdefault(caseless(line[1:-1]), {})
        elif "=" in line:
            key, value = line.split("=", 1)
            section[key.strip().lower()] = re.sub(r'^"([^"]*)"$', r"\1", value.strip())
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
