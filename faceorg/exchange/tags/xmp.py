"""Read face regions from XMP, in the Metadata Working Group's (MWG) form and in Microsoft's.

RDF lets a field be an attribute or an element, directly or inside an rdf:Description. All of these are read.
"""

import math

from faceorg.errors import InputError
from faceorg.exchange.tags.markup import Element, parse
from faceorg.exchange.tags.regions import Region
from faceorg.geometry import Box

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
MWG = "{http://www.metadataworkinggroup.com/schemas/regions/}"
AREA = "{http://ns.adobe.com/xmp/sType/Area#}"
SIZE = "{http://ns.adobe.com/xap/1.0/sType/Dimensions#}"
DC = "{http://purl.org/dc/elements/1.1/}"
XMP = "{http://ns.adobe.com/xap/1.0/}"
EXIF = "{http://ns.adobe.com/exif/1.0/}"
TIFF = "{http://ns.adobe.com/tiff/1.0/}"
PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
FACEORG = "{urn:faceorg:xmp:1/}"
# Microsoft's own documentation spells its namespaces both ways.
_MICROSOFT = [f"{{{scheme}://ns.microsoft.com/photo/1.2/t/" for scheme in ("http", "https")]
_SIDECAR_FOR = PHOTOSHOP + "SidecarForExtension"
MAX_REGIONS = 1000
_LEAST_SIDE = 16  # programs that do not know the size write 0 or 1


def read_regions(data: bytes) -> list[list[Region]]:
    """Return three lists of named faces, the most trusted first: faceorg's own, other MWG ones, and Microsoft's."""
    root = parse_xmp(data)
    mwg = mwg_regions(root)
    lists = [[region for item, region in mwg if is_ours(item) == ours] for ours in (True, False)]
    lists.append(_microsoft_regions(root))
    if max(map(len, lists)) > MAX_REGIONS:
        raise InputError(f"it names more than {MAX_REGIONS:,} faces")
    return lists


def stated_suffix(data: bytes) -> str | None:
    """Return the suffix of the file that a sidecar says it is for, in lower case, as Lightroom's do."""
    stated = (text(one, _SIDECAR_FOR) for one in parse_xmp(data).iter(RDF + "Description"))
    return next((f".{extension.lower()}" for extension in stated if extension), None)


def parse_xmp(data: bytes) -> Element:
    root = parse(data)
    if next(root.iter(RDF + "RDF"), None) is None:
        raise InputError("it is XML, but not XMP")
    return root


def mwg_regions(root: Element) -> list[tuple[Element, Region]]:
    """Return each MWG face that has a name and a box, with its element. Pets and focus points are left out."""
    found = []
    for regions in root.iter(MWG + "Regions"):
        size = child(regions, MWG + "AppliedToDimensions")
        stated = _stated_size(size)
        for item in items(child(regions, MWG + "RegionList")):
            name, kind = text(item, MWG + "Name"), text(item, MWG + "Type") or "face"
            if name and kind.lower() == "face" and (box := _mwg_box(child(item, MWG + "Area"), size)):
                origin = text(child(item, MWG + "Extensions"), FACEORG + "Origin")
                found.append((item, Region(name, box, size=stated, origin=origin)))
    return found


def is_ours(item: Element) -> bool:
    """Return whether faceorg wrote the region, and no other program has renamed it since."""
    return text(child(item, MWG + "Extensions"), FACEORG + "Wrote") == text(item, MWG + "Name")


def fields(structure: Element) -> Element:
    """Return the element that holds a structure's fields."""
    inner = structure.find(RDF + "Description")
    return structure if inner is None else inner


def child(structure: "Element | None", tag: str) -> "Element | None":
    return None if structure is None else fields(structure).find(tag)


def items(array: "Element | None") -> list[Element]:
    return [] if array is None else array.findall(f"*/{RDF}li")


def text(structure: "Element | None", tag: str) -> str:
    if structure is None:
        return ""
    field = child(structure, tag)
    if field is None:
        return fields(structure).get(tag, "").strip()
    return words(next(iter(items(field)), field))  # of a name in several languages, the first


def descriptions(root: Element) -> list[Element]:
    """Return the elements that hold the photo's own properties, and not those of the files that it was made from."""
    return next(root.iter(RDF + "RDF")).findall("*")


def value_of(root: Element, tag: str) -> str | None:
    """Return one of the photo's properties, in its default language, or None if it is absent."""
    for holder in descriptions(root):
        if (field := holder.find(tag)) is not None:
            return words(default_item(field))
        if (value := holder.get(tag)) is not None:
            return value.strip()
    return None


def default_item(field: Element) -> Element:
    """Return the element that holds a property's text: of several languages the default one, or else the first."""
    listed = items(field) or [field]
    return next((item for item in listed if item.get(LANGUAGE) == "x-default"), listed[0])


def words(element: Element) -> str:
    return str(element.xpath("string()")).strip()


def _stated_size(size: "Element | None") -> tuple[float, float] | None:
    """Return the stated width and height, or None if they are absent or cannot be those of a photo."""
    try:
        width, height = (_number(text(size, SIZE + side)) for side in "wh")
    except ValueError:
        return None
    return (width, height) if all(_LEAST_SIDE <= side < math.inf for side in (width, height)) else None


def _mwg_box(area: "Element | None", size: "Element | None") -> Box | None:
    try:
        x, y, width, height = (_number(text(area, AREA + part)) for part in "xywh")
        box = Box(x - width / 2, y - height / 2, width, height)
        if text(area, AREA + "unit").lower() == "pixel" and max(width, height) > 1:
            box = box.to_fractions(_number(text(size, SIZE + "w")), _number(text(size, SIZE + "h")))
    except (ValueError, ZeroDivisionError):
        return None
    return box.clipped()


def _microsoft_regions(root: Element) -> list[Region]:
    found = []
    for space in _MICROSOFT:
        for item in (item for regions in root.iter(space + "RegionInfo#}Regions") for item in items(regions)):
            name, rectangle = (text(item, f"{space}Region#}}{tag}") for tag in ("PersonDisplayName", "Rectangle"))
            if name and (box := _microsoft_box(rectangle)):
                found.append(Region(name, box))
    return found


def _microsoft_box(rectangle: str) -> Box | None:
    parts = rectangle.split(",")
    try:
        x, y, width, height = map(_number, parts if len(parts) == 4 else rectangle.split(", "))
    except ValueError:
        return None
    return Box(x, y, width, height).clipped()


def _number(written: str) -> float:
    return float(written.replace(",", "."))  # a fraction has no thousands, so a comma can only be its point
