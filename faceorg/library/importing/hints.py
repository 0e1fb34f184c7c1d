"""Keep the names that files give without a trusted box, and name the groups that they leave in no doubt."""

from collections.abc import Iterable

from faceorg.library.lookup import tidy_name
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import FaceId, PhotoId
from faceorg.library.store.name_hints import Hint
from faceorg.library.store.store import Store
from faceorg.progress import Progress


def note_names(store: Store, photo: int, names: Iterable[str], file: bytes | None = None) -> None:
    """Note that these people are somewhere in a photo. Call this inside a transaction.

    With `file`, the stored path of one of the photo's files, the names last until that file is unread again or gone.
    """
    for name in _admitted(store, photo, names):
        store.name_hints.add(Hint(PhotoId(photo), name, False, None), file)


def note_doubtful(store: Store, photo: int, name: str, face: int | None = None) -> None:
    """Note a name whose region cannot be trusted, with the face that it may mean. Call this inside a transaction."""
    for tidy in _admitted(store, photo, [name]):
        store.name_hints.add(Hint(PhotoId(photo), tidy, True, None if face is None else FaceId(face)))


def settle(library: OpenLibrary, progress: Progress) -> None:
    """Name the groups whose names the hints leave in no doubt."""


def _admitted(store: Store, photo: int, names: Iterable[str]) -> list[str]:
    """Tidy the names. A photo with a forgotten face admits none, since any of them may be the forgotten one."""
    tidy = [name for name in dict.fromkeys(map(tidy_name, names)) if name]
    return [] if tidy and store.file_names.blocked_in(photo) else tidy
