"""The public `Library`. Each method is a few lines on top of the module that does the work."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from faceorg.exchange.datasets.face_sets import read_face_set
from faceorg.library import settings
from faceorg.library.agent import policies
from faceorg.library.agent.face_sets import store_face_set
from faceorg.library.agent.regroup import regroup
from faceorg.library.browsing import finding, searches
from faceorg.library.browsing.browse import Browser
from faceorg.library.browsing.finding import FoundPhoto, Who
from faceorg.library.browsing.periods import When
from faceorg.library.corrections import boxes, gallery
from faceorg.library.corrections import people as corrections
from faceorg.library.exporting import copying, demonstrations
from faceorg.library.exporting.face_table import export_faces
from faceorg.library.exporting.sidecars import ExportReport, export_xmp
from faceorg.library.importing.names import import_names
from faceorg.library.learning import runs
from faceorg.library.learning.effort import Effort, effort
from faceorg.library.learning.learn import learn, untried
from faceorg.library.learning.runs import Run
from faceorg.library.maintenance import forgetting, wiping
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Correction, Face, FaceId, Learning, PackChange, Person, PersonId, Question
from faceorg.library.review import questions as review
from faceorg.library.review import suggestions
from faceorg.library.review.suggestions import Match, Split, Suggestions
from faceorg.library.scanning.scan import ScanReport, scan
from faceorg.places import default_library
from faceorg.progress import Progress, silent

PathLike = str | os.PathLike[str]


class Library:
    """Photos, their faces, the people that these belong to, and every correction made.

    `path` is the library's folder, created if missing. `models` is a folder that holds the model pack.
    Use one `Library` per thread; several may be open on one folder. Errors are `FaceorgError`s, and change nothing.
    """

    def __init__(self, path: PathLike | None = None, *, models: PathLike | None = None) -> None:
        self._open = OpenLibrary(
            default_library() if path is None else Path(path), None if models is None else Path(models)
        )
        self._open.listeners.append(lambda change: boxes.recut(self._open, change.boxes))
        self.path = self._open.path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """After corrections, this also makes a backup if the last is over half an hour old."""
        self._open.close()

    def scan(self, *folders: PathLike, full: bool = False, progress: Progress = silent) -> ScanReport:
        """Add the folders, or with none refresh the known ones; then group. `full` searches every photo again."""
        self._open.store.require_writable()
        wiping.finish(self._open.store, self._open.thumbnails)
        report = scan(
            self._open.store, self._open.thumbnails, [Path(f) for f in folders], self._open.models, progress, full=full
        )
        unreadable = import_names(self._open.store, self._open.thumbnails, progress)
        self.group(progress=progress)
        return replace(report, skipped=report.skipped + unreadable)

    def use_pack(self, pack: PathLike, *, accept_terms: bool = False, progress: Progress = silent) -> PackChange:
        """Embed every face again with a pack, given by name or folder. If it is stopped, the same call resumes."""
        from faceorg.library.scanning.reembed import change_pack  # brings in onnxruntime and Pillow

        return change_pack(self._open.store, self._open.thumbnails, pack, self._open.models, accept_terms, progress)

    def pack(self) -> str | None:
        """The name of the network that embedded the faces; None until there is one."""
        return self._open.store.setting("model") or None

    def next_pack(self) -> str | None:
        """The pack that an unfinished `use_pack` was changing to."""
        return self._open.store.setting("next_model") or None

    def import_album(self, path: PathLike) -> list[FaceId]:
        """Add the faces of an album file, and give their ids in row order. Its `person` column is not read."""
        return store_face_set(self._open.store, read_face_set(Path(path)), Path(path))

    def group(self, *, progress: Progress = silent) -> None:
        """Let the agent place the faces that it has not seen. It never overrules a correction."""
        regroup(self._open.store, self._open.agent, progress)

    def people(self) -> list[Person]:
        """Named people by name, then the others, largest first."""
        return Browser(self._open.store).people()

    def faces(self, ids: Iterable[int] | None = None) -> list[Face]:
        """All faces, or those with these ids, in order of id."""
        return Browser(self._open.store).faces(None if ids is None else corrections.ids(ids, "face"))

    def person_of(self, face: int) -> PersonId | None:
        """None for a face on its own."""
        return Browser(self._open.store).person_of(*corrections.ids([face], "face"))

    def find(
        self,
        all_of: Who = (),
        *,
        any_of: Who = (),
        without: Who = (),
        only: bool = False,
        since: When | None = None,
        until: When | None = None,
        folder: PathLike | None = None,
    ) -> list[FoundPhoto]:
        """Photos, oldest first. People are ids or names; dates are like 2019, "2019-07" or "2019-07-14"."""
        with self._open.store.transaction(write=False):
            search = finding.compose(
                self._open.store,
                all_of,
                any_of=any_of,
                without=without,
                only=only,
                since=since,
                until=until,
                folder=folder,
            )
            return finding.find(self._open.store, search)

    def save_search(self, name: str, all_of: Who = (), **terms: Any) -> None:
        """Keep the arguments of `find` under a new name. The search follows its people through renames and merges."""
        searches.save(self._open.store, name, finding.compose(self._open.store, all_of, **terms))

    def saved_searches(self) -> list[str]:
        """Their names, in order."""
        return list(searches.saved(self._open.store))

    def find_saved(self, name: str) -> list[FoundPhoto]:
        """The photos that a saved search finds now."""
        with self._open.store.transaction(write=False):
            return finding.find(self._open.store, searches.named(self._open.store, name))

    def delete_search(self, name: str) -> None:
        """Its photos stay as they are."""
        searches.delete(self._open.store, name)

    def export_folders(
        self,
        out: PathLike,
        photos: Iterable[FoundPhoto] | None = None,
        *,
        people: Who = (),
        flat: bool = False,
        link: bool = False,
        progress: Progress = silent,
    ) -> copying.CopyReport:
        """Copy or link photos, by default all, into a folder per person, or with `flat` into one. Never overwrites."""
        return copying.export_folders(self._open.store, Path(out), photos, people, progress, flat=flat, link=link)

    def add(self, faces: Iterable[int], person: int) -> None:
        """Put faces into a person, and confirm them. Costs 1 for a face on its own, 7 for another person's."""
        with self._open.journal.edit("add") as edit:
            corrections.add(edit, faces, person)

    def remove(self, faces: Iterable[int]) -> None:
        """Leave faces on their own. The agent never puts them back. Costs 6 a face."""
        with self._open.journal.edit("remove") as edit:
            corrections.remove(edit, faces)

    def merge(self, people: Iterable[int]) -> PersonId:
        """Join people. The first named one keeps its id and name, else the first. Costs 1 for each other."""
        with self._open.journal.edit("merge") as edit:
            return corrections.merge(edit, people)

    def split(self, faces: Iterable[int], name: str | None = None) -> PersonId:
        """Make a new person of any faces. Costs 6 for each taken from a person, and 1 for each after the first."""
        with self._open.journal.edit("split") as edit:
            person = corrections.split(edit, faces)
            corrections.rename(edit, person, name)
            return person

    def rename(self, person: int, name: str | None) -> None:
        """Name a person, which also keeps its faces together. None or a blank takes the name away."""
        with self._open.journal.edit("rename") as edit:
            corrections.rename(edit, person, name)

    def confirm(self, faces: Iterable[int]) -> None:
        """Say that each face is with the right person. The agent never moves it, or asks about it. Costs nothing."""
        with self._open.journal.edit("confirm") as edit:
            corrections.confirm(edit, faces)

    def dismiss(self, faces: Iterable[int]) -> None:
        """Say that these are not faces. They leave every list until they are added to a person."""
        with self._open.journal.edit("dismiss") as edit:
            corrections.dismiss(edit, faces)

    def undismiss(self, faces: Iterable[int]) -> None:
        """Take back `dismiss`: these are faces after all, on their own."""
        with self._open.journal.edit("undismiss") as edit:
            gallery.restore(edit, faces)

    def draw_face(self, photo: int, box: Iterable[float], person: int | str | None = None) -> FaceId:
        """Add a face that the scan missed, for a person's id or a new one's name. It never affects the grouping."""
        with self._open.journal.edit("draw") as edit:
            return boxes.draw(edit, photo, box, person)

    def move_box(self, face: int, box: Iterable[float]) -> None:
        """Give a face another box: x, y, width and height. It keeps its embedding, and no scan moves it back."""
        with self._open.journal.edit("box") as edit:
            boxes.move(edit, face, box)

    def hide(self, people: Iterable[int], hidden: bool = True) -> None:
        """Keep strangers out of the gallery, or bring them back. Naming a person also brings them back."""
        with self._open.journal.edit("hide" if hidden else "unhide") as edit:
            gallery.hide(edit, people, hidden)

    def set_cover(self, face: int) -> None:
        """Show this face for its person, for as long as it is theirs."""
        with self._open.journal.edit("cover") as edit:
            gallery.set_cover(edit, face)

    def next_question(self, *, progress: Progress = silent) -> Question | None:
        """The one expected to save the most cost per key press; None when nothing is worth asking."""
        return review.next_question(self._open.store, self._open.agent, progress)

    def answer(
        self,
        question: Question,
        rejected: Iterable[int] = (),
        *,
        instead: Mapping[int, int | str] | None = None,
        not_faces: Iterable[int] = (),
    ) -> None:
        """Accept the candidates, except those at these indices. `instead` gives a person's id, or a new one's name."""
        review.give_answer(self._open, question, rejected, instead or {}, not_faces)

    def skip(self, question: Question) -> None:
        """Ask no more about its candidates until `unskip`. This is not a correction."""
        review.skip(self._open.store, question)

    def unskip(self, question: Question | None = None) -> int:
        """Bring back the faces of one skipped question, or all, and give their number."""
        return review.unskip(self._open.store, question)

    def suggestions(self, person: int) -> Suggestions:
        """Return the groups that may be this person too, and the two parts of a person who looks like two."""
        return suggestions.suggestions(self._open, person)

    def answer_match(self, person: int, match: Match, *, same: bool) -> None:
        """Accept a suggested match, or refuse it for good. This is one correction, like `answer`."""
        suggestions.decide(self._open, person, match, same=same)

    def keep_whole(self, split: Split) -> None:
        """Refuse a suggested split: both parts are one person."""
        suggestions.keep_whole(self._open, split)

    def caution(self) -> float:
        """Return how much more evidence than usual a merge needs, in log odds."""
        return settings.caution(self._open)

    def set_caution(self, caution: float) -> None:
        """Set the caution, from -2 to 2. It applies to the faces that are grouped from now on."""
        settings.set_caution(self._open, caution)

    def exclusions(self) -> list[str]:
        """Return the absolute paths, and the patterns for names, that scans leave out."""
        return settings.exclusions(self._open)

    def set_exclusions(self, rules: Iterable[str]) -> None:
        """Replace the exclusions. They take effect at the next scan."""
        settings.set_exclusions(self._open, rules)

    def learn(self, *, progress: Progress = silent) -> Learning | None:
        """Refit the policy, and keep it if it does better on held-out corrections. None if there is nothing new."""
        return learn(self._open.store, self._open.agent, progress)

    def untried_examples(self) -> int:
        """How many examples the corrections have given since the last attempt to learn. Not public: for the window."""
        return untried(self._open.store)

    def learnings(self) -> list[Learning]:
        """Every attempt to learn, oldest first."""
        return policies.learnings(self._open.store)

    def use_policy(self, learning: int) -> None:
        """Go back to the policy of a learning that was kept, or with 0 to the one that faceorg came with."""
        policies.use(self._open.store, learning)

    def forget_person(self, person: int) -> forgetting.Forgotten:
        """Delete a person's name and faces for good, with the backups and learned policies. There is no undo."""
        return forgetting.forget_person(self._open, person)

    def forget_folder(self, folder: PathLike) -> forgetting.Forgotten:
        """Likewise, the photos in a folder. Scans leave it out from then on."""
        return forgetting.forget_folder(self._open, folder)

    def forget_missing(self) -> forgetting.Forgotten:
        """Delete for good the photos that no file holds any more, with their faces."""
        return forgetting.forget_missing(self._open)

    def undo(self) -> Correction | None:
        """Take back the latest correction, and give it; None if there is none."""
        return self._open.journal.undo()

    def redo(self) -> Correction | None:
        """Make again the correction last undone, and give it; None if there is none."""
        return self._open.journal.redo()

    def corrections(self) -> list[Correction]:
        """Those in force, oldest first."""
        return self._open.journal.in_force()

    def effort(self) -> Effort:
        """What the corrections in force have cost, in operations and in seconds."""
        return effort(self._open.store)

    def start_run(self, name: str | None = None) -> Run:
        """Corrections belong to the new run until it ends. A run that was open ends now."""
        return runs.start(self._open.store, name)

    def rename_run(self, run: int, name: str | None) -> Run:
        """None or a blank gives it back its number for a name."""
        return runs.rename(self._open.store, run, name)

    def end_run(self) -> Run | None:
        """End the open run, and give it; None if there is none."""
        return runs.end(self._open.store)

    def runs(self) -> list[Run]:
        """Oldest first."""
        return runs.runs(self._open.store)

    def export_demonstration(self, path: PathLike, run: int | None = None, *, include: Iterable[str] = ()) -> int:
        """Write the corrections of one run, or all, with their examples, and give the number of corrections.

        `include` may ask for "names", "times", "paths", "pixels" and "embeddings", which are otherwise left out.
        """
        return demonstrations.export(
            self._open.store, self._open.agent, self._open.thumbnails, Path(path), run, include
        )

    def export_album(self, path: PathLike) -> int:
        """Write an album file that is labelled with the people as they are now, and give the number of faces."""
        return demonstrations.export_album(self._open.store, Path(path))

    def export_xmp(
        self, *, dry_run: bool = False, unconfirmed: bool = False, progress: Progress = silent
    ) -> ExportReport:
        """Write confirmed names to sidecars beside the photos; with `unconfirmed`, all faces of named people."""
        return export_xmp(self._open.store, progress, dry_run=dry_run, unconfirmed=unconfirmed)

    def export_faces(self, path: PathLike) -> int:
        """Write a CSV file with a row per face, and give the number of faces."""
        return export_faces(self._open.store, Path(path))
