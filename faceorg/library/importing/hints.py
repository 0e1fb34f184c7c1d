"""Keep the names that files give without a trusted box, and name the groups that they leave in no doubt."""

from collections.abc import Iterable

from faceorg.library.agent.name_evidence import NameEvidence
from faceorg.library.lookup import tidy_name
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Change, FaceId, PersonId, PhotoId, Stage
from faceorg.library.store.name_hints import Hint
from faceorg.library.store.store import Store
from faceorg.progress import Progress

_SETTLED = "hints settled"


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
    """Name the groups whose names the hints leave in no doubt. This is not a correction, and confirms no face."""
    store = library.store
    if (version := store.name_hints.version()) is None or version == store.setting(_SETTLED):
        return
    progress(Stage.READING_NAMES, 0, 1)
    with store.transaction(write=False):
        version, names = store.name_hints.version(), NameEvidence(store).sure_names(store)
    with store.transaction():
        if store.name_hints.version() != version:  # the user has corrected something, so the next scan tries again
            return
        for person, name in names.items():
            store.people.update([person], name=name, user_edited=True)
            store.name_hints.note_given(name, person)
        store.set_setting(_SETTLED, store.name_hints.version())
        store.announce(Change(people=frozenset(map(PersonId, names))))


def _admitted(store: Store, photo: int, names: Iterable[str]) -> list[str]:
    """Tidy the names. A photo with a forgotten face admits none, since any of them may be the forgotten one."""
    tidy = [name for name in dict.fromkeys(map(tidy_name, names)) if name]
    return [] if tidy and store.file_names.blocked_in(photo) else tidy
