"""Libraries whose photos have names without boxes."""

import numpy as np

from faceorg.library.importing import hints
from faceorg.library.open_library import OpenLibrary
from faceorg.progress import silent


def make_library(path, photos):
    """Make a library from photos such as "ab: Ann Bob", and return the person of each small letter.

    A small letter is a face of an unnamed group, and "?" a face on its own. "~Ann" is doubtful, for the first face.
    """
    with OpenLibrary(path) as library, library.store.transaction():
        store, groups = library.store, {}
        for number, (letters, _, listed) in enumerate(photo.partition(":") for photo in photos):
            photo = store.photos.insert(content=f"album:{number}")
            for letter in set(letters) - {"?", *groups}:
                groups[letter] = store.people.add()
            faces = [store.faces.add(photo, [np.nan] * 4, person=groups.get(letter)) for letter in letters]
            hints.note_names(store, photo, [name for name in listed.split() if name[0] != "~"])
            for name in (name[1:] for name in listed.split() if name[0] == "~"):
                hints.note_doubtful(store, photo, name, faces[0])
    return groups


def settle(path):
    with OpenLibrary(path) as library:
        hints.settle(library, silent)
