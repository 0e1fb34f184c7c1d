"""What the hints say about the library's groups, once all that the user has said is taken into account.

Names are compared without case. A face on its own counts as a group, whose key is minus the face's id.
"""

from collections import defaultdict
from functools import cached_property

from faceorg.library.agent.name_matching import Cast, Tally, match_names
from faceorg.library.journal import queries
from faceorg.library.records import Certainty, FaceId, PersonId
from faceorg.library.store.name_hints import HintedFace
from faceorg.library.store.store import Store
from faceorg.text import caseless, folded


class NameEvidence:
    """A snapshot of the hints, or of the doubtful ones alone. Make it inside a transaction."""

    def __init__(self, store: Store, *, doubtful_only: bool = False) -> None:
        self._hints = store.name_hints.all(doubtful_only=doubtful_only)
        self._keys = {name: caseless(name) for name in dict.fromkeys(hint.name for hint in self._hints)}
        self._spelling = {key: name for name, key in reversed(self._keys.items())}
        self._faces = defaultdict[int, list[HintedFace]](list)
        for face in store.name_hints.faces(doubtful_only=doubtful_only):
            self._faces[face.photo].append(face)
        self._name_of = {person: caseless(name) for person, name in store.people.names().items()}
        self._bearers = {name: PersonId(person) for person, name in reversed(self._name_of.items())}
        self._drop_hints_before_birth(store)
        self._hidden = set(store.people.hidden())
        self._barred: set[tuple[str, int]] = set()
        self._renamed: set[int] = set()
        self._retired: set[str] = set()
        """The names that a group once had and nobody has now."""
        self._read_corrections(store)

    def bearer(self, name: str) -> PersonId | None:
        """Return the first person who has this name."""
        return self._bearers.get(caseless(name))

    def sure_names(self, store: Store) -> dict[int, str]:
        """Return the groups that can be named beyond doubt, with their names."""
        in_use = {folded(name) for name in self._bearers}
        names = {name for name in self._spelling if folded(name) not in in_use} - self._retired
        groups = {face.person for faces in self._faces.values() for face in faces if face.person}
        sizes: dict[int, int] = {
            one.id: one.count
            for one in store.people.summaries(groups)
            if not (one.name or one.hidden or one.id in self._renamed)
        }
        found, _ = match_names(self._tally, names, sizes)
        return {group: self._spelling[name] for group, name in found.items()}

    def suggested(self, person: int) -> list[str]:
        """Return the names that may be those of a person who has none, the likeliest first."""
        if person in self._name_of:
            return []
        names = dict.fromkeys([*self._tally.likely_names(person), *self._doubtful_names.get(person, ())])
        return [self._spelling[name] for name in names if self._allows(name, person)]

    def doubtful_faces(self) -> dict[FaceId, str]:
        """Return the faces that a file may have named, and whose name the user has not settled."""
        found: dict[FaceId, str] = {}
        for hint in self._hints:
            name, faces = self._keys[hint.name], self._faces[hint.photo]
            if hint.doubtful and not self._is_present(name, faces):
                meant = [face for face in faces if face.id == hint.face or (not hint.face and len(faces) == 1)]
                for face in meant:
                    settled = face.certainty == Certainty.CONFIRMED and face.person in self._name_of
                    if not settled and self._allows(name, _group(face)):
                        found[face.id] = hint.name
        return found

    def leftover_faces(self) -> dict[FaceId, str]:
        """Return each face that is the only one left in its photo, with the only name left.

        A group is left out unless someone has the name already, since naming groups is the naming queue's work.
        """
        found: dict[FaceId, str] = {}
        for photo, cast in self._casts.items():
            if len(cast.names) == len(cast.groups) == 1:
                [name], [group] = cast
                joins = name in self._bearers and self._spelling[name] in self.suggested(group)
                if (group < 0 or joins) and self._allows(name, group):
                    found |= {face.id: self._spelling[name] for face in self._faces[photo] if _group(face) == group}
        return found

    def _drop_hints_before_birth(self, store: Store) -> None:
        born, photos = store.births.dates(), defaultdict[int, list[int]](list)
        for hint in self._hints if born else ():
            if (person := self._bearers.get(self._keys[hint.name])) and person in born:
                photos[person].append(hint.photo)
        early = {(self._name_of[one], photo) for one in photos for photo in store.births.early_photos(one, photos[one])}
        self._hints = [hint for hint in self._hints if (self._keys[hint.name], hint.photo) not in early]

    def _read_corrections(self, store: Store) -> None:
        had = list[tuple[str, int]](store.name_hints.given().items())
        in_force = {correction.id for correction in store.corrections.in_force()}
        for correction, writes in store.corrections.writes_to(["name"]).items():
            self._renamed.update(person for write in writes for person in write.keys)
            had += [(write.old, write.keys[0]) for write in writes if write.old and correction in in_force]
        for written, person in had:
            if (name := caseless(written)) in self._spelling and self._name_of.get(person) != name:
                self._barred.add((name, queries.merged_into(store, person)))
                self._retired |= {name} - self._bearers.keys()
        self._barred |= {(caseless(name), group) for name, group in store.name_hints.refusals()}

    def _allows(self, name: str, group: int) -> bool:
        return name not in self._retired and (name, group) not in self._barred and group not in self._hidden

    def _is_present(self, name: str, faces: list[HintedFace]) -> bool:
        return any(self._name_of.get(face.person or 0) == name for face in faces)

    @cached_property
    def _casts(self) -> dict[int, Cast]:
        listed = defaultdict[int, set[str]](set)
        for hint in self._hints:
            if not hint.doubtful:
                listed[hint.photo].add(self._keys[hint.name])
        # Someone whose name no photo lists stays a rival: the files may know "Mum" as "Ann Lee".
        all_listed = set[str]().union(*listed.values())
        known = {person: name for person, name in self._name_of.items() if name in all_listed}
        casts = {}
        for photo, names in listed.items():
            groups = frozenset(map(_group, self._faces[photo]))
            left = names - {known[group] for group in groups if group in known}
            casts[photo] = Cast(frozenset(left), groups.difference(known))
        return casts

    @cached_property
    def _tally(self) -> Tally:
        return Tally(self._casts.values(), self._barred)

    @cached_property
    def _doubtful_names(self) -> dict[int, list[str]]:
        names: dict[int, list[str]] = {}
        for hint in self._hints:
            name, faces = self._keys[hint.name], self._faces[hint.photo]
            if hint.doubtful and not self._is_present(name, faces):
                for face in faces:
                    if hint.face in (None, face.id):
                        names.setdefault(_group(face), []).append(name)
        return names


def _group(face: HintedFace) -> int:
    return face.person or -face.id
