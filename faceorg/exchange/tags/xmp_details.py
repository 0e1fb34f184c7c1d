"""Read a photo's rating, caption, favourite, keywords and position from XMP."""

import re
from collections.abc import Iterable
from contextlib import suppress

from faceorg.errors import InputError
from faceorg.exchange.tags.markup import Element
from faceorg.exchange.tags.people import keyword_paths, listed_values
from faceorg.exchange.tags.xmp import DC, EXIF, FACEORG, XMP, parse_xmp, value_of
from faceorg.photos.details import Details, as_caption, as_keywords, as_position, as_rating

_COORDINATE = re.compile(r"([+-]?)([\d.]+)(?:,([\d.]+))?(?:,([\d.]+))?\s*([NSEW]?)")


def details_in(root: Element) -> Details:
    description = value_of(root, DC + "description")
    # Cameras write an empty caption too, so only one from faceorg says that the user cleared it.
    is_cleared = description == "" == value_of(root, FACEORG + "WroteCaption")
    return Details(
        rating=as_rating(value_of(root, XMP + "Rating")),
        caption="" if is_cleared else as_caption(description, value_of(root, DC + "title")),
        favourite={"true": True, "false": False}.get((value_of(root, FACEORG + "Favourite") or "").lower()),
        keywords=as_keywords(
            [*listed_values(root, DC + "subject", FACEORG + "Keywords"), *(path[-1] for path in keyword_paths(root))]
        ),
        position=as_position(*(_degrees(value_of(root, EXIF + tag)) for tag in ("GPSLatitude", "GPSLongitude"))),
    )


def embedded_details(packets: Iterable[bytes]) -> list[Details]:
    """Return the details of each packet that can be parsed."""
    found = []
    for packet in packets:
        with suppress(InputError):
            found.append(details_in(parse_xmp(packet)))
    return found


def _degrees(written: str | None) -> float | None:
    """Read "38,42.5N", "38,42,30N" or a plain number of degrees."""
    if match := _COORDINATE.fullmatch((written or "").upper()):
        sign, *parts, side = match.groups("0")
        with suppress(ValueError):
            degrees = sum(float(part) / 60.0**place for place, part in enumerate(parts))
            return -degrees if sign == "-" or side in ("S", "W") else degrees
    return None
