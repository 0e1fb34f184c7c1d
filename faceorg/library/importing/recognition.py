"""Compare a face with the other faces that bear a name, in the library and in the files that are being imported.

The files of one import vouch for each other before any name is stored, so the order of reading does not matter.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache, cached_property

import numpy as np

from faceorg.arrays import Floats, unit
from faceorg.exchange.tags.regions import Region
from faceorg.library.importing.name_resolver import SOMEONE_ELSE, NameResolver, are_namesakes
from faceorg.library.importing.placement import Match
from faceorg.library.store.store import Store

_RECOGNISED = 0.45  # the least similarity of a face that is taken for a person, wherever its region lies
_AMONG_EVERYONE = 0.52  # the same for anyone in the library, among whom there are lookalikes
_MARGIN = 0.2  # by which a face must be more like another person to be taken for them instead
_SAMPLE = 200  # faces of one name that are compared
Who = tuple[str, str]
"""A name and a contact."""


class _Sample:
    """Some faces that bear one name."""

    def __init__(self, vectors: dict[int, Floats], *, stored: bool = False) -> None:
        self._stored = stored
        self._ids, self._vectors = np.array(list(vectors)), np.array(list(vectors.values()))

    def is_one_claim_besides(self, face: int) -> bool:
        """Return whether all that the sample has, other than this face, is the unchecked word of one file."""
        return not self._stored and int((self._ids != face).sum()) <= 1

    def similarity(self, face: int, photo: Mapping[int, Floats], at_least: int = 1) -> float | None:
        """Return a face's mean cosine to the likest few of the others, or None if there are too few others.

        A few, so that one wrong name does not vouch for the next. Not all, because people age.
        What a file claims about the other faces of the same photo is what is being checked, and does not count.
        """
        others = self._ids != face if self._stored else ~np.isin(self._ids, list(photo))
        if (count := int(others.sum())) < at_least:
            return None
        few = max(at_least, min(math.ceil(count / 2), max(3, count // 10)))
        return float(np.sort((self._vectors @ photo[face])[others])[-few:].mean())


class Recognition:
    """Call `expect` and `claim` for every file, then `prepare`, and only then `match`. Vectors have length 1."""

    def __init__(self, store: Store) -> None:
        self._store, self._resolver = store, NameResolver(store)
        self._claims: defaultdict[Who, dict[int, Floats]] = defaultdict(dict)
        self._contacts: defaultdict[str, set[str]] = defaultdict(set)
        self._claimed: defaultdict[int, set[str]] = defaultdict(set)
        self._samples, self._stored = cache(self._samples_of), cache(self._vectors_of)
        self._stored_contacts = cache(store.file_names.contacts_called)

    def expect(self, region: Region) -> None:
        """Note a region's contact, whether or not it lies on a face."""
        self._contacts[region.name].add(region.contact)

    def claim(self, region: Region, face: int, vector: Floats) -> None:
        """Note that a file seems to give a face this name."""
        self._claimed[face].add(region.name)
        if len(claims := self._claims[region.name, region.contact]) < _SAMPLE:
            claims[face] = vector

    def prepare(self) -> None:
        """Gather the faces of each expected name now, before the import stores any."""
        for name, contacts in self._contacts.items():
            for contact in contacts:
                self._samples(name, contact)

    def has_namesake(self, name: str, contact: str) -> bool:
        """Return whether the contact's program knows another person of that name."""
        known = self._contacts[name] | self._stored_contacts(name).keys()
        return bool(contact) and any(are_namesakes(contact, other) for other in known)

    def match(self, region: Region, face: int, photo: Mapping[int, Floats], beside: Collection[Region]) -> Match:
        """Judge whether a face is a region's person. `photo` has its photo's vectors, and `beside` the whole list."""
        own = self._similarity(region, face, photo)
        # Another name that files give to this very face is another spelling, not another person.
        spellings = {region.name, *self._claimed[face], *self._store.file_names.of_face(face)}
        others = (other for other in beside if (other.name, other.contact) != (region.name, region.contact))
        rivals = [self._similarity(other, face, photo) for other in others]
        if own is None:
            anyone = (one.similarity(face, photo, 2) for name, one in self._everyone if name not in spellings)
            rivals += [similarity for similarity in anyone if similarity and similarity >= _AMONG_EVERYONE]
        rival = max(filter(None, rivals), default=0.0)
        if rival >= _RECOGNISED and rival > (own or 0) + _MARGIN:
            return Match.SOMEONE_ELSE
        if own is None:
            return Match.UNKNOWN
        if own < SOMEONE_ELSE:
            # Two portraits alone may be of one person, decades apart.
            is_portrait = len(photo) == len(beside) == 1
            samples = self._samples(region.name, region.contact)
            is_weak = is_portrait and all(sample.is_one_claim_besides(face) for sample in samples)
            return Match.UNKNOWN if is_weak else Match.SOMEONE_ELSE
        return Match.RECOGNISED if own >= max(_RECOGNISED, rival + _MARGIN / 2) else Match.UNKNOWN

    def _similarity(self, region: Region, face: int, photo: Mapping[int, Floats]) -> float | None:
        found = (sample.similarity(face, photo) for sample in self._samples(region.name, region.contact))
        return max((one for one in found if one is not None), default=None)

    def _samples_of(self, name: str, contact: str) -> list[_Sample]:
        """Return a sample for each person whom the name may stand for.

        Where the library knows the person, files vouch for each other only if there are more than two.
        """
        apart = self.has_namesake(name, contact)
        people = self._resolver.people_of_contact(name, contact) if apart else self._resolver.people_for(name)
        stored = [self._stored(person) for person in people]
        contacts = [contact] if apart else sorted(self._contacts[name])
        namesakes = [self._claims[name, one] for one in contacts if not apart and self.has_namesake(name, one)]
        claims = {face: vector for one in contacts for face, vector in self._claims[name, one].items()}
        claimed = [*namesakes, claims] if not any(stored) or len(claims) > 2 else namesakes
        return [_Sample(one, stored=True) for one in stored if one] + [_Sample(one) for one in claimed if one]

    def _vectors_of(self, person: int) -> dict[int, Floats]:
        return {face: unit(vector) for face, vector in self._store.file_names.vectors_of(person, _SAMPLE).items()}

    @cached_property
    def _everyone(self) -> list[tuple[str, _Sample]]:
        faces: defaultdict[str, dict[int, Floats]] = defaultdict(dict)
        for person, name in self._store.people.names().items():
            faces[name] |= self._stored(person)
        for (name, _), claims in self._claims.items():
            faces[name] |= claims
        return [(name, _Sample(vectors)) for name, vectors in faces.items() if len(vectors) > 1]
