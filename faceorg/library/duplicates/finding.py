"""Compare each new photo with the few that share a hash with it, and put copies into sets.

- Only stored thumbnails are decoded.
- A photo joins one set at most, and sets never merge, so a small copy cannot chain the frames of a burst together.
- The work for a photo is bounded, however many others look like it.
"""

from faceorg.library.duplicates import comparing
from faceorg.library.records import Change, PhotoId
from faceorg.library.store.duplicates import CopyRow
from faceorg.library.store.store import Store
from faceorg.library.store.thumbnails import Thumbnails
from faceorg.photos.fingerprints import Fingerprint, distances, fingerprint
from faceorg.progress import Progress

_BATCH = 100  # photos in one transaction, so that other writers get their turn
_MOST_RANKED = 256
_MOST_COMPARED = 3
_NEAR = 0.1  # the largest distance of two copies' sketches


def compare_photos(store: Store, thumbnails: Thumbnails, photos: list[PhotoId], progress: Progress) -> None:
    for start in range(0, len(photos), _BATCH):
        progress("Looking for duplicates", start, len(photos))
        prints = {photo: _fingerprint(thumbnails, photo) for photo in photos[start : start + _BATCH]}
        with store.transaction():
            for photo, found in prints.items():
                if found is None:
                    continue
                if original := _copied_from(store, thumbnails, photo, found):
                    store.duplicates.join(photo, original)
                    store.announce(Change(edited_photos=frozenset([photo, original])))
                store.duplicates.put(photo, next(iter(found.keys), None), found.sketch)


def _fingerprint(thumbnails: Thumbnails, photo: int) -> Fingerprint | None:
    """Return None if the thumbnail is lacking or damaged. A later scan tries again."""
    try:
        return fingerprint(thumbnails.photo(photo) or b"")
    except OSError:
        return None


def _copied_from(store: Store, thumbnails: Thumbnails, photo: PhotoId, found: Fingerprint) -> PhotoId | None:
    if not (alike := store.duplicates.with_keys(found.keys, _MOST_RANKED)):
        return None
    far = distances(found.sketch, [sketch for _, sketch in alike])
    nearest = [alike[place][0] for place in far.argsort(kind="stable")[: 4 * _MOST_COMPARED] if far[place] < _NEAR]
    rows = store.duplicates.rows([photo, *nearest])
    if (new := rows.pop(photo, None)) is None or new.copy_set or new.kept_apart:  # it is back after being turned
        return None
    differences: dict[PhotoId, float] = {}
    for other in filter(None, map(rows.get, nearest)):
        if (
            len(differences) < _MOST_COMPARED
            and (best := _stands_for(store, new, other))
            and best.id not in differences
        ):
            differences[best.id] = comparing.difference_of(store, thumbnails, new, best, comparing.MOST_DIFFERENCE)
    closest = min(differences, key=differences.__getitem__, default=None)
    return closest if closest and differences[closest] <= comparing.MOST_DIFFERENCE else None


def _stands_for(store: Store, new: CopyRow, other: CopyRow) -> CopyRow | None:
    """Return the largest photo in the set of `other`, or None if the tags say that the set is of another shot."""
    [members] = store.duplicates.sets([other.id]) if other.copy_set else [[other]]
    if any(comparing.other_shots(store, new, member) for member in members):
        return None
    return max(members, key=lambda member: member.width * member.height)
