"""List the faces of one person, or with None those on their own, as a grid shows them."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from faceorg.grouping.review.suggestions import fits
from faceorg.library.browsing import ages
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import FaceId, PhotoId
from faceorg.library.store.faces import ListedFace


class Listing(NamedTuple):
    photos: dict[int, PhotoId]
    """The photo of each face, in the order to show."""
    unconfirmed: set[int]
    headings: Mapping[int, str] = MappingProxyType({})
    """The heading that each face comes under, if there are headings."""


def by_date(library: OpenLibrary, person: int | None) -> Listing:
    """List the faces, oldest first. Those of a person with any dated face have headings, and the undated come last."""
    found = _listing(library.store.faces.listing(person, "date"))
    if person is None or not (headings := ages.headings(library.store, person)):
        return found
    headings |= {face: "Undated" for face in found.photos if face not in headings}
    return Listing({face: found.photos[face] for face in headings}, found.unconfirmed, headings)


def by_doubt(library: OpenLibrary, person: int | None) -> Listing:
    """List the worst fit first, and confirmed faces last. Faces on their own start with the least like a face."""
    photos, unconfirmed, _ = found = _listing(library.store.faces.listing(person, "score"))
    if person is None or (view := library.agent.view(library.store)) is None:
        return found
    rows = library.agent.snapshot(library.store, view).rows(list(photos))
    fit = dict(zip(view.ids[rows].tolist(), fits(view.faces, rows).tolist(), strict=True))
    order = sorted(photos, key=lambda face: (face not in unconfirmed, fit.get(face, 1)))
    return Listing({face: photos[face] for face in order}, unconfirmed)


def among(library: OpenLibrary, person: int | None, faces: Iterable[int]) -> dict[FaceId, bool]:
    """Return those of `faces` that are the person's, each with whether it is unconfirmed."""
    return library.store.faces.unconfirmed_among(person, faces)


def _listing(faces: list[ListedFace]) -> Listing:
    return Listing({face.id: face.photo for face in faces}, {face.id for face in faces if face.unconfirmed})
