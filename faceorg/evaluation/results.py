"""These records hold the results of a comparison.

`dataclasses.asdict` of `Results` is the JSON that `faceorg evaluate` writes, so the field names are public. In them, an
"album" is a face set.
"""

from dataclasses import astuple, dataclass

from faceorg.evaluation.scores import Scores

HEADINGS = ("Cost", "BCubed P", "BCubed R", "BCubed F", "Pairwise P", "Pairwise R", "Pairwise F")
SECTIONS = {
    "baseline": "Baselines",
    "paper": "The paper's method",
    "ablation": "Ablations of IL-HC",
    "default": "faceorg",
}


@dataclass(frozen=True)
class Row:
    name: str
    section: str
    """A key of `SECTIONS`."""
    setting: dict[str, float]
    """What was tuned for a baseline, by name."""
    mean: Scores
    albums: list[Scores]
    """The scores of each face set, in the order of `Results.albums`."""

    def cells(self) -> list[str]:
        """Return the mean scores as text, one for each of `HEADINGS`."""
        return [f"{value:.3f}" for value in astuple(self.mean)]

    def tuned(self) -> str:
        return ", ".join(f"{name} {value:.3g}" for name, value in self.setting.items())


@dataclass(frozen=True)
class Point:
    albums: int
    """How many training albums have been played, over both stages."""
    cost: float
    f: float


@dataclass(frozen=True)
class Curve:
    name: str
    points: list[Point]


@dataclass(frozen=True)
class Results:
    albums: list[str]
    faces: int
    training_faces: int
    training_albums: int
    seed: int
    rows: list[Row]
    curves: list[Curve]

    def summary(self) -> str:
        scored = f"Means over {len(self.albums):,} albums" if len(self.albums) > 1 else "One album"
        return (
            f"{scored} of {self.faces:,} faces. Trained on {self.training_faces:,} other faces; "
            f"simulated albums per stage: {self.training_albums:,}. Cost is operations per face, and lower is better."
        )

    def sections(self) -> list[tuple[str, list[Row]]]:
        return [(title, [row for row in self.rows if row.section == key]) for key, title in SECTIONS.items()]

    def table(self) -> str:
        width = 2 + max(len(row.name) for row in self.rows)

        def line(name: str, cells: list[str], tuned: str) -> str:
            figures = (cell.rjust(max(5, len(heading))) for cell, heading in zip(cells, HEADINGS, strict=True))
            return "  ".join([name.ljust(width), *figures, tuned]).rstrip()

        lines = [self.summary(), "", line("", list(HEADINGS), "Tuned")]
        for title, rows in self.sections():
            lines += [title, *(line(f"  {row.name}", row.cells(), row.tuned()) for row in rows)]
        return "\n".join(lines)
