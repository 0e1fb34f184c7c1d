"""Repeat the comparison and the ablations of He et al. (2018) on any labelled face sets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, replace

import numpy as np

from faceorg.arrays import Ints
from faceorg.evaluation.results import SECTIONS, Curve, Point, Results, Row
from faceorg.evaluation.scores import Scores, scores
from faceorg.evaluation.split import Split
from faceorg.evaluation.tuning import tuned_baselines
from faceorg.grouping.calibration.quality import LinearModel
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.policies.files import default_policy
from faceorg.grouping.policies.paper import PaperPolicy
from faceorg.learning.paper import Checkpoint, Reward, imitate, q_learn, untrained
from faceorg.learning.simulate import Simulator
from faceorg.progress import Progress, silent

ALBUMS = 44
_METHODS = 15
_POINTS = 5  # of stage 1's curve; each costs a run over the scored face sets


def compare(split: Split, albums: int = ALBUMS, seed: int = 0, progress: Progress = silent) -> Results:
    """Train and score every method. Each stage of each learned method plays the same `albums` simulated face sets."""
    progress("Comparing methods", 0, _METHODS)
    trial, rows = _Trial(split, albums, seed), []
    for row in trial.rows():
        rows.append(row)
        progress("Comparing methods", len(rows), _METHODS)
    rows.sort(key=lambda row: list(SECTIONS).index(row.section))
    names, faces = [name for name, _ in split.scored], sum(len(face_set) for _, face_set in split.scored)
    return Results(names, faces, len(split.bank.face_set), albums, seed, rows, trial.curves)


class _Trial:
    def __init__(self, split: Split, albums: int, seed: int) -> None:
        simulator = Simulator(split.bank, seed)
        self._first, self._second = list(simulator.face_sets(albums)), list(simulator.face_sets(albums))
        self._bank, self._scored, self._seed = split.bank, [face_set for _, face_set in split.scored], seed
        self.curves: list[Curve] = []

    def rows(self) -> Iterator[Row]:
        start = untrained(self._bank)
        yield self._row("default agent", "default", lambda face_set: Episode(default_policy(face_set), face_set).run())
        for tuned in tuned_baselines(self._bank, start, self._first, self._seed):
            yield replace(self._row(tuned.name, "baseline", tuned.group), setting={tuned.setting: tuned.value})
        yield self._trained("IL-k-means", "paper", start.using(recommender="k-means"))
        yield self._trained("IL-GDL", "paper", start.using(recommender="gdl"))
        yield from self._rewards(start)
        blind = LinearModel(np.zeros_like(start.quality.measured), np.zeros_like(start.quality.unmeasured))
        yield self._trained("no quality", "ablation", replace(start, quality=blind))
        yield self._trained("random recommender", "ablation", start.using(recommender="random"))

    def _rewards(self, start: PaperPolicy) -> Iterator[Row]:
        """Yield IL-HC and the two ablations of its reward, which share stage 1, and record their learning curves."""
        refits = list(imitate(start, self._first))
        shown = np.unique(np.linspace(0, len(refits) - 1, _POINTS).round().astype(int))
        imitation = [point for point, _ in self._measured([refits[number] for number in shown], 0)]
        self.curves.append(Curve("imitation", imitation))
        for name, section, reward in (
            ("IL-HC", "paper", Reward()),
            ("no R_long", "ablation", Reward(beta=0)),
            ("±1 for R_short", "ablation", Reward(unit_short=True)),
        ):
            learned = list(q_learn(refits[-1].policy, self._second, reward, self._seed))
            points, rows = zip(*self._measured(learned, len(self._first)), strict=True)
            self.curves.append(Curve(name, [imitation[-1], *points]))
            yield replace(rows[-1], name=name, section=section)

    def _measured(self, checkpoints: Sequence[Checkpoint], before: int) -> Iterator[tuple[Point, Row]]:
        for played, policy in checkpoints:
            row = self._played("", "", policy)
            yield Point(before + played, row.mean.cost, row.mean.f), row

    def _trained(self, name: str, section: str, start: PaperPolicy) -> Row:
        *_, imitated = imitate(start, self._first)
        *_, learned = q_learn(imitated.policy, self._second, Reward(), self._seed)
        return self._played(name, section, learned.policy)

    def _played(self, name: str, section: str, policy: PaperPolicy) -> Row:
        return self._row(name, section, lambda face_set: Episode(policy, face_set).run())

    def _row(self, name: str, section: str, group: Callable[[FaceSet], Ints]) -> Row:
        each = [
            scores(face_set.person, group(replace(face_set, person=np.full(len(face_set), -1))))
            for face_set in self._scored
        ]
        return Row(name, section, {}, Scores(*np.mean([astuple(one) for one in each], axis=0).tolist()), each)
