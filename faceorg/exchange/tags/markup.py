"""Read other programs' small text files. XML is parsed without entities or network access."""

import re
import stat
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from faceorg.errors import InputError, cause

Element: TypeAlias = "etree.Element"
MAX_BYTES = 16 * 2**20
# Programs pad a packet with zero bytes after its last tag. Those of UTF-16, which come before the ">" too, must stay.
_PADDING = re.compile(rb"(?<!\0)>[\0\s]+\Z")


def read_bytes(path: Path) -> bytes:
    """Read a file of limited size. An error gives only the cause, and the caller adds the file's name."""
    try:
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            raise InputError("it is not a file")
        if found.st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES >> 20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"it cannot be read: {cause(error)}") from error


def parse(data: bytes) -> Element:
    # Without huge_tree, libxml2 refuses a value of over 10 MB, such as an editor's mask or a depth map.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, strip_cdata=False, huge_tree=True)
    try:
        root = etree.fromstring(_PADDING.sub(b">", data.lstrip()), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"it is not well-formed XML: {error.msg}") from error
    if root.getroottree().docinfo.internalDTD is not None:
        raise InputError("it has a DOCTYPE, which faceorg does not read")
    return root
