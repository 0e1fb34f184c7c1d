"""Count how many of a reference detector's faces a scan finds: crowds.py PHOTOS_DIR REFERENCE.csv

The reference has a row of path, x, y for the centre of each face, and no header.
"""

import csv
import sys
import tempfile
from pathlib import Path

from faceorg import Library
from faceorg.geometry import Box


def main(folder, reference):
    with tempfile.TemporaryDirectory() as scratch, Library(scratch) as library:
        library.scan(folder)
        faces = library.faces()
    with reference.open(encoding="utf-8") as file:
        spots = [(Path(path).resolve(), float(x), float(y)) for path, x, y in csv.reader(file)]
    found = sum(any(face.path == path and Box(*face.box).contains(x, y) for face in faces) for path, x, y in spots)
    print(f"Found {found} of the reference's {len(spots)} faces ({found / len(spots):.1%}), and {len(faces)} in all.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
