"""Reduce a path to the part that a RAW file shares with the JPEG or HEIC of the same shot."""

import os
import re

from faceorg.photos.formats import DEVELOPED_SUFFIXES, RAW_SUFFIXES

_SUFFIXES = frozenset(RAW_SUFFIXES + DEVELOPED_SUFFIXES)
_RAW = b"|".join(suffix[1:] for suffix in RAW_SUFFIXES)
_KIND = b"(?:raw|%b|%b)" % (_RAW, b"|".join(suffix[1:] for suffix in DEVELOPED_SUFFIXES))
_SEPARATOR = os.fsencode(os.sep)
_FOLDER_OF_A_KIND = re.compile(rb"[\d _.-]*%bs?(?:[ _-]?(?:files|photos|images))?" % _KIND)
_TIME = re.compile(rb"(?:19|20)\d{6}[_-]?\d{6}")
_STEMS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        rb"(pxl_\d{8}_\d{9})[.~].*",  # Pixel: .RAW-01.MP.COVER.jpg, .RAW-02.ORIGINAL.dng, .NIGHT.jpg
        rb"([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})_\d",  # Apple Photos: UUID.jpeg and UUID_4.cr2
        rb"(.+?)[._](?:raw|%b)(?:_embedded|_shotwell)?" % _RAW,  # a.CR2.jpg, a_CR2_shotwell.jpg, a_RAW.dng
    )
]


def shot_name(path: bytes) -> bytes | None:
    """Return a name that is equal for the halves of a pair, or None for a kind of file that is never one.

    Folders such as `RAW` and `JPG` are left out of it. So are all folders if the file is named after its time, since
    phones keep the halves far apart, and no other shot has that name.
    """
    *folders, name = path.lower().split(_SEPARATOR)
    stem, dot, extension = name.rpartition(b".")
    if dot + extension not in _SUFFIXES:
        return None
    stem = next((match[1] for pattern in _STEMS if (match := pattern.fullmatch(stem))), stem)
    if _TIME.search(stem):
        return stem
    return _SEPARATOR.join([*(folder for folder in folders if not _FOLDER_OF_A_KIND.fullmatch(folder)), stem])
