"""Reading other programs' small text files. XML is parsed without entities or network."""

import stat
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from faceorg.errors import InputError

Element: TypeAlias = "etree._Element"
MAX_BYTES = 16 * 2**20


def read_bytes(path: Path) -> bytes:
    """Errors here give the cause alone: the caller names the file."""
    try:
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            raise InputError("it is not a file")
        if found.st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES >> 20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror or error}") from error


def parse(data: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, strip_cdata=False)
    wide = b"\0" in data[:4]  # in UTF-16, a zero byte at the end is no padding
    try:
        root = etree.fromstring(data if wide else data.strip(b"\0 \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"it is not well-formed XML: {error.msg}") from error
    if root.getroottree().docinfo.internalDTD is not None:
        raise InputError("it has a DOCTYPE, which faceorg does not read")
    return root
