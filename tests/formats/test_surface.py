import re
from pathlib import Path

import faceorg
from tests.formats import surface

PINNED = set((Path(__file__).parent / "surface.txt").read_text(encoding="utf-8").splitlines())
MANUAL = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
PROSE = re.sub(r"```.*?```", "", MANUAL, flags=re.DOTALL)


def test_nothing_public_is_removed_or_changed():
    assert sorted(PINNED - surface.lines()) == []


def test_nothing_becomes_public_by_accident():
    assert sorted(surface.lines() - PINNED) == [], "Make these private, or add them to surface.txt for good."


def test_the_manual_lists_exactly_the_public_calls():
    public = {*surface.methods(), *faceorg.__all__} - {"FaceGrouper", "FaceorgError"}
    assert set(re.findall(r"`(\w+)\(", PROSE)) == public


def test_the_manual_lists_exactly_the_public_fields():
    assert set(re.findall(r"`\.(\w+)`", PROSE)) == {field.partition(".")[2] for field in surface.fields()}
