"""The places in photos where a forgotten face was, so that no scan finds it again. A blank says nothing of whom."""

from faceorg.library.store.database import Catalogue

UNHEARD = ""
"""In `file_names`, in place of a forgotten name that a file gave to someone else's face. That face hears no more."""


def blanks_in(catalogue: Catalogue, photo: int) -> dict[int, tuple[float, float, float, float]]:
    """Boxes in pixels, by the id that the face had."""
    rows = catalogue.rows("SELECT face, x, y, width, height FROM blanks WHERE photo = ?", photo)
    return {row[0]: row[1:] for row in rows}


def nameless_in(catalogue: Catalogue, photo: int) -> set[int]:
    """The blanks and faces of a photo whose names in its files must be neither imported nor stored."""
    sql = """SELECT face FROM blanks WHERE photo = ?
             UNION SELECT id FROM faces JOIN file_names ON face = id WHERE photo = ? AND name = ?"""
    return set(catalogue.column(sql, photo, photo, UNHEARD))
