"""The faces of one person, or with None those on their own, as a grid shows them."""

from collections.abc import Iterable
from typing import NamedTuple

from faceorg.grouping.review.suggestions import fits
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Certainty, FaceId, PhotoId
from faceorg.library.store.database import AMONG, listed

_THEIRS = "person IS ? AND absent = 0 AND dismissed = 0"
_UNCONFIRMED = f"person IS NOT NULL AND hold < {Certainty.CONFIRMED:d}"


class Listing(NamedTuple):
    photos: dict[int, PhotoId]
    """Of each face, in the order to show."""
    unconfirmed: set[int]


def by_date(library: OpenLibrary, person: int | None) -> Listing:
    """Oldest first."""
    return _listing(library, person, "taken")


def by_doubt(library: OpenLibrary, person: int | None) -> Listing:
    """The worst fit first, and confirmed faces last. Of faces on their own, the least like a face first."""
    photos, unconfirmed = found = _listing(library, person, "coalesce(score, 1)")
    if person is None or (view := library.agent.view(library.store)) is None:
        return found
    rows = library.agent.snapshot(library.store, view).rows(list(photos))
    fit = dict(zip(view.ids[rows].tolist(), fits(view.faces, rows).tolist(), strict=True))
    order = sorted(photos, key=lambda face: (face not in unconfirmed, fit.get(face, 1)))
    return Listing({face: photos[face] for face in order}, unconfirmed)


def among(library: OpenLibrary, person: int | None, faces: Iterable[int]) -> dict[FaceId, bool]:
    """Those of `faces` that are theirs, each with whether it is unconfirmed."""
    # The plus keeps SQLite from walking all of the person's faces.
    sql = f"SELECT id, {_UNCONFIRMED} FROM faces WHERE +{_THEIRS} AND id {AMONG}"
    return dict(library.store.rows(sql, person, listed(faces)))


def _listing(library: OpenLibrary, person: int | None, order: str) -> Listing:
    sql = f"""SELECT faces.id, photo, {_UNCONFIRMED} FROM faces JOIN photos ON photos.id = photo
              WHERE {_THEIRS} ORDER BY {order}, faces.id"""
    rows = library.store.rows(sql, person)
    return Listing({face: photo for face, photo, _ in rows}, {face for face, _, guessed in rows if guessed})
