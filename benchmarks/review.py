"""The time for an answer and the next question at 100,000 faces: review.py BANK.npz

The library holds the bank's undamaged faces, then copies of them turned into other directions, which makes new people.
The user is simulated, and takes a group for whoever most of its faces are.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from faceorg import Library

COUNT = 100_000
ANSWERS = 200


def crowd(bank):
    random, real = np.random.default_rng(0), np.flatnonzero(bank["damage"] == 0)
    rows, copy = np.resize(real, COUNT), np.arange(COUNT) // len(real)
    album = {key: bank[key][rows] for key in ("embedding", "box", "landmarks", "score")}
    for number in range(1, copy.max() + 1):
        part = album["embedding"][copy == number]
        size = part.shape[1]
        album["embedding"][copy == number] = part[:, random.permutation(size)] * random.choice([-1, 1], size)
    album |= {"photo": random.permutation(COUNT) // 2, "model": bank["model"]}
    return album, bank["person"][rows] + copy * (bank["person"].max() + 1)


def main(path):
    album, person = crowd(dict(np.load(path)))
    with tempfile.TemporaryDirectory() as folder, Library(Path(folder, "library")) as library:
        np.savez(Path(folder, "album.npz"), **album)
        who = np.append(0, person)[np.argsort([0, *library.import_album(Path(folder, "album.npz"))])]
        library.group()
        start = time.perf_counter()
        question, seconds = library.next_question(), []
        print(f"The first question took {time.perf_counter() - start:.1f} s.")
        while question and len(seconds) < ANSWERS:
            owner, *others = (np.bincount(who[faces]).argmax() for faces in (question.anchor, *question.candidates))
            start = time.perf_counter()
            library.answer(question, rejected=[index for index, other in enumerate(others) if other != owner])
            question = library.next_question()
            seconds.append(time.perf_counter() - start)
    median, high = np.percentile(seconds, [50, 95]) * 1000
    print(f"{len(seconds)} answers, each with the next question: median {median:.0f} ms, 95th percentile {high:.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
