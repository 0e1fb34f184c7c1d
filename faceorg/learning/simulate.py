"""Simulate face sets from a bank, in the shapes that real libraries take."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle

import numpy as np

from faceorg.arrays import Ints, dense, firsts
from faceorg.grouping.face_set import FaceSet
from faceorg.learning.bank import RUINED, Bank

SHAPES = ("crowd", "family", "regulars", "few", "family", "crowd", "alike", "family", "tiny", "strangers", "solo")
"""The shapes of face set, in the order and proportion drawn. `Simulator._choose_people` defines them.

One more shape, "throng", has about a thousand people, and is drawn only by name.
"""
_LARGEST_EXCERPT = 200


class Simulator:
    def __init__(self, bank: Bank, seed: int) -> None:
        self._bank, self._random = bank, np.random.default_rng(seed)
        usable = np.flatnonzero((bank.face_set.person >= 0) & (bank.damage < RUINED))
        usable = usable[np.argsort(bank.face_set.person[usable], kind="stable")]
        self._people, first = np.unique(bank.face_set.person[usable], return_index=True)
        self._faces = np.split(usable, first[1:])
        self._pictures = np.array([len(np.unique(bank.image[faces])) for faces in self._faces])
        self._source, self._family = bank.source[usable[first]], bank.family[usable[first]]

    def face_sets(self, count: int, *, sparse: bool = False) -> Iterator[FaceSet]:
        """Yield `count` face sets.

        With `sparse`, some lack photo numbers, or have only embeddings, as album files may.
        """
        for _, shape in zip(range(count), cycle(SHAPES)):
            face_set, luck = self.face_set(shape), self._random.random() if sparse else 1
            if luck < 0.13:
                yield FaceSet.of(face_set.embedding, face_set.model, person=face_set.person)
            else:
                yield replace(face_set, photo=np.arange(len(face_set))) if luck < 0.22 else face_set

    def rotated(self, face_set: FaceSet) -> FaceSet:
        """Rotate the embeddings at random.

        Distances stay the same, so this imitates a kind of face that the bank lacks.
        """
        size = face_set.embedding.shape[1]
        rotation = np.linalg.qr(self._random.normal(size=(size, size)))[0].astype(np.float32)
        return replace(face_set, embedding=face_set.embedding @ rotation)

    def excerpts(self, face_set: FaceSet) -> list[FaceSet]:
        """Return three small subsets: faces at random, faces of a few people, and about one face of each person."""
        random, person = self._random, dense(face_set.person)
        few = np.isin(person, random.choice(person, random.integers(1, 4)))
        singles = np.isin(np.arange(len(face_set)), firsts(person)) | (few & (random.random(len(face_set)) < 0.1))
        sizes = np.exp(random.uniform(np.log(2), np.log(_LARGEST_EXCERPT), 3)).astype(int)
        return [face_set[: sizes[0]], face_set[few][: sizes[1]], face_set[singles][: 2 * sizes[2]]]

    def face_set(self, shape: str) -> FaceSet:
        """Draw one face set of this shape, with strangers and junk."""
        random = self._random
        people_chosen = np.unique(self._choose_people(shape))
        most = {"tiny": 4, "strangers": 6, "crowd": 40, "alike": 25}.get(shape, 250)
        damaged = random.choice([0.1, 0.3, 0.3, 0.4])
        known = np.concatenate([self._faces_of(who, random.uniform(0.5, 1), damaged)[:most] for who in people_chosen])
        noise = {"few": 0.25, "solo": random.choice([0, 0.3]), "strangers": 20}.get(shape, 1)
        strangers = self._strangers(people_chosen, known, int(len(known) * noise * random.uniform(0.05, 0.4)))
        rows = np.array([*known, *(self._faces_of(who, 1, damaged)[0] for who in strangers)])
        junk = self._junk(rows, int(len(known) * min(noise, 3) * random.uniform(0.02, 0.2)))
        face_set = self._bank.face_set[np.append(rows, junk)]
        face_set = replace(face_set, person=np.where(np.arange(len(face_set)) < len(known), face_set.person, -1))
        face_set = face_set[random.permutation(len(face_set))]
        if shape == "throng" and random.random() < 0.5:
            return replace(face_set, photo=np.arange(len(face_set)))
        return self._with_photos(face_set)

    def _choose_people(self, shape: str) -> Ints:
        pictures, unrelated = self._pictures, self._family < 0
        often, regular = unrelated & (pictures >= 5), unrelated & (pictures >= 40)
        match shape:
            case "crowd":
                return self._some(often, 12, 60)
            case "regulars":
                return np.concatenate([self._some(regular, 3, 10), self._some(unrelated & (pictures > 1), 15, 60)])
            case "few":
                return np.append(self._some(regular, 0, 2), self._some(often, 2, 5))
            case "family":
                sizes = np.bincount(self._family + 1, pictures)[self._family + 1]
                families = self._family[self._some(~unrelated & (sizes >= 15), 1, 10)]
                relatives = np.flatnonzero(~unrelated & np.isin(self._family, families))
                return np.append(relatives, self._of_one_source(often, 2, 6, rare=True))
            case "alike":
                return self._of_one_source(pictures >= 3, 2, 20)
            case "throng":
                return self._some(pictures > 0, 700, 1400)
            case "solo":
                return self._some(often, 1, 1)
            case "tiny":
                return self._some(pictures >= 2, 1, 4)
            case _:
                return self._some(pictures >= 2, 2, 8)

    def _some(self, pool: np.ndarray, least: int, most: int) -> Ints:
        """Draw from `least` to `most` people from the pool, or from everyone if the pool is empty."""
        people = np.flatnonzero(pool) if pool.any() else np.arange(len(pool))
        return self._random.permutation(people)[: self._random.integers(least, most + 1)]

    def _of_one_source(self, pool: np.ndarray, least: int, most: int, *, rare: bool = False) -> Ints:
        """Draw people from one data set, who tend to look alike: all children, say. `rare` favours the small sets."""
        faces = np.bincount(self._source, self._pictures)
        sources = np.unique(self._source[pool] if pool.any() else self._source)
        odds = 1 / faces[sources] if rare else np.ones(len(sources))
        return self._some(pool & (self._source == self._random.choice(sources, p=odds / odds.sum())), least, most)

    def _faces_of(self, who: int, share: float, damaged: float) -> Ints:
        """Draw a share of one person's pictures in random order, each in one version, damaged or not."""
        faces = self._faces[who]
        wanted = np.where(self._bank.damage[faces] > 0, self._random.random(len(faces)) < damaged, 0.5)
        faces = faces[np.argsort(-wanted, kind="stable")]
        faces = self._random.permutation(faces[firsts(self._bank.image[faces])])
        return faces[: max(1, round(share * len(faces)))]

    def _strangers(self, people_chosen: Ints, known: Ints, count: int) -> Ints:
        """Draw strangers from the chosen people's own data sets, so that a data set's style does not mark them out."""
        others = np.setdiff1d(np.arange(len(self._people)), people_chosen)
        if not len(others):
            return others
        shares = np.bincount(self._bank.source[known], minlength=self._source.max() + 1) / len(known) + 0.01
        odds = shares[self._source[others]] / np.bincount(self._source[others])[self._source[others]]
        return self._random.choice(others, min(count, len(others) // 2), replace=False, p=odds / odds.sum())

    def _junk(self, present: Ints, count: int) -> Ints:
        """Draw ruined faces, none of anyone who is present and no two of one person."""
        person = self._bank.face_set.person
        absent = (person < 0) | ~np.isin(person, person[present])
        junk = self._random.permutation(np.flatnonzero((self._bank.damage >= RUINED) & absent))
        return junk[firsts(dense(person[junk]))][:count]

    def _with_photos(self, face_set: FaceSet) -> FaceSet:
        """Keep the photos that faces really share, and gather the rest into photos of one to four people."""
        photo, person = face_set.photo.copy(), dense(face_set.person)
        loose = np.flatnonzero(photo < 0)
        shared = np.repeat(np.arange(len(loose)), self._random.choice([1, 1, 2, 2, 3, 4], len(loose)))[: len(loose)]
        once = firsts(shared * len(face_set) + person[loose])
        photo[loose[once]] = photo.max() + 1 + shared[once]
        return replace(face_set, photo=dense(photo))
