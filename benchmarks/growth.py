"""The cost of adding a face set in ten instalments, beside one batch: growth.py ALBUMS_DIR"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from faceorg import Library
from faceorg.evaluation.scores import scores


def grown(arrays, instalments, folder):
    """Return the cost per face, and the share of people of five faces or more who kept their id in the next round."""
    turn = np.random.default_rng(0).integers(instalments, size=arrays["photo"].max() + 1)[arrays["photo"]]
    faces, before, lasted = np.zeros(len(turn), int), set(), []
    with Library(folder / "library") as library:
        for number in np.unique(turn):
            np.savez(folder / "part.npz", **{k: v[turn == number] if v.ndim else v for k, v in arrays.items()})
            faces[turn == number] = library.import_album(folder / "part.npz")
            library.group()
            lasted += [person in {now.id for now in library.people()} for person in before]
            before = {person.id for person in library.people() if len(person.faces) >= 5}
        person = {face.id: face.person or -1 for face in library.faces()}
    return scores(arrays["person"], np.array([person[face] for face in faces])).cost, np.mean(lasted or [1])


def main(folder):
    results = {}
    for path in sorted(folder.glob("*.npz")):
        with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as ten:
            row = grown(dict(np.load(path)), 1, Path(one))[0], *grown(dict(np.load(path)), 10, Path(ten))
        for kind in ("all", path.stem.split("-")[0]):
            results.setdefault(kind, []).append(row)
    for kind, rows in results.items():
        batch, parts, lasted = np.mean(rows, axis=0)
        print(f"{kind:8} batch {batch:.4f}  instalments {parts:.4f}  ratio {parts / batch:.2f}  ids kept {lasted:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
