"""Names for files and folders that Windows, macOS and Linux all accept."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

from faceorg.text import caseless

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³])(?= *(\.|$))", re.IGNORECASE)
_LONGEST = 200  # bytes; of the usual 255, the rest is for a number and a suffix


def safe(name: str) -> str:
    """Return a file name that is never empty, hidden, or a way out of its folder."""
    plain = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", name)).lstrip(". ")
    short = plain.encode()[:_LONGEST].decode(errors="ignore").rstrip(". ")
    device = _DEVICE.match(short)
    return f"{device[0]}_{short[device.end() :]}" if device else short or "_"


def folder_names(names: Mapping[int, str]) -> dict[int, str]:
    """Return a folder name for each person. All who would share one get their id in it, so no photos are mixed."""
    folders = {person: safe(name) for person, name in names.items()}
    while True:
        uses = Counter(map(caseless, folders.values()))
        shared = {person: f"{name} ({person})" for person, name in folders.items() if uses[caseless(name)] > 1}
        if not shared:
            return folders
        folders |= shared
