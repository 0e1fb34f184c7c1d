"""The step of a scan that finds copies and shares names among them."""

from faceorg.library.duplicates.names import share_after_scan
from faceorg.library.store.store import Store
from faceorg.library.store.thumbnails import Thumbnails
from faceorg.progress import Progress


def update_duplicates(store: Store, thumbnails: Thumbnails, progress: Progress) -> None:
    if photos := store.duplicates.without_fingerprint():
        from faceorg.library.duplicates.finding import compare_photos  # brings in Pillow

        compare_photos(store, thumbnails, photos, progress)
    share_after_scan(store)
