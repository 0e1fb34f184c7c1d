"""Made the files of format 1: `python -m tests.formats.make NEW_FOLDER`. It needs the default model pack.

Those files stand for what users have on disk, so never make them again. A new format gets a folder of its own.
The faces are made-up vectors, and the photos are blocks of colour.
"""

import json
import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from faceorg import FaceGrouper, Library
from faceorg.cli import main
from faceorg.exchange.tags.regions import Region
from faceorg.exchange.tags.xmp_writing import with_names
from faceorg.geometry import Box
from faceorg.grouping.classifiers.examples import Examples
from faceorg.grouping.policies.files import read_policy, shipped, write_policy
from faceorg.learning.default import refit
from faceorg.library.agent.examples import load_examples
from tests import synthetic
from tests.formats import contents


def make(out, scratch):
    out.mkdir(parents=True)
    with Library(scratch / "library") as library:
        ann, bo, cy = _fill(library, scratch)
        expected = {"first": contents.state(library)}
        _part_twins(library, {ann, bo, cy})
        library.export_demonstration(out / "demonstration.npz")
        assert library.learn().kept
        taught = load_examples(library._open.store, library._open.agent.view(library._open.store)).examples
        _correct(library, ann, bo, cy)
        expected["last"] = contents.state(library)
        library.undo()
        expected |= {"saved": contents.state(library), "rest": contents.rest(library)}
    _publish(scratch / "library", out / "library")
    write_policy(_small(read_policy(scratch / "library/policies/1.npz"), taught), out / "library/policies/1.npz")
    write_policy(_small(shipped("any")), out / "policy.npz")
    album = synthetic.arrays([9, 6, 3, 2, 2], 3, noise=0.3, seed=5)
    synthetic.save(out / "album.npz", album)
    hard = synthetic.save(scratch / "hard.npz", synthetic.arrays([12] * 25, 20, noise=1.6))
    assert main(["train", str(hard), "--method", "paper", "--albums", "2", "--out", str(out / "paper.npz")]) == 0
    for name in ("policy.npz", "paper.npz", "library/policies/1.npz"):
        expected[name] = {"labels": FaceGrouper(policy=out / name).fit_predict(album["embedding"]).tolist()}
        if name != "paper.npz":
            expected[name]["margins"] = contents.margins(read_policy(out / name))
    (out / "expected.json").write_text(_written(expected), encoding="utf-8")


def _fill(library, scratch):
    """All that is no correction. Gives the three largest people."""
    library.scan(_photos(scratch / "photos"))
    _move_photos(library._open.store, os.fsencode(scratch))
    library.forget_person(next(person.id for person in library.people() if person.name == "Forgotten"))
    library.import_album(synthetic.save(scratch / "twins.npz", synthetic.arrays([2] * 16, noise=0.85)))
    family = synthetic.arrays([8, 6, 4], 3, seed=1)
    library.import_album(synthetic.save(scratch / "family.npz", family | {"taken": 1.6e9 + 86400 * family["photo"]}))
    library.group()
    return [person.id for person in sorted(library.people(), key=lambda person: -len(person.faces))[:3]]


def _photos(folder):
    folder.mkdir()
    for number, (name, tagged) in enumerate([("beach.jpg", "Gran"), ("café.jpg", "Forgotten")]):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2020:0{number + 6}:15 12:00:00"
        Image.new("RGB", (96, 64), (200 * number, 120, 160)).save(folder / name, exif=exif)
        sidecar = with_names(None, [Region(tagged, Box(0.25, 0.25, 0.5, 0.5))], (96, 64), bool)
        (folder / f"{name}.xmp").write_bytes(sidecar.replace(b"urn:faceorg", b"urn:other"))
    (folder / "broken.jpg").write_text("not a photo")
    return folder


def _move_photos(store, scratch):
    """To /photos, so that the library says nothing of the machine that made it."""
    with store.transaction():
        for table in ("folders", "files"):
            store.run(f"UPDATE {table} SET path = substr(path, ?)", len(scratch) + 1)


def _part_twins(library, family):
    library.start_run("Twins")
    for person in library.people():
        if person.id not in family and len(person.faces) == 2:
            library.remove(person.faces[:1])
    library.end_run()


def _correct(library, ann, bo, cy):
    faces = {person.id: person.faces for person in library.people()}
    stranger, junk = (face.id for face in library.faces()[-2:])
    library.start_run("Evening")
    library.rename(ann, "Ann")
    library.rename(bo, "Bø 李")
    library.set_cover(faces[ann][3])
    library.confirm(faces[bo][:2])
    library.add([stranger], bo)
    library.dismiss([junk])
    library.hide([cy])
    library.merge([ann, library.split(faces[ann][-2:])])
    library.move_box(library.draw_face(1, (2, 3, 12, 14), ann), (4, 5, 12, 14))
    library.answer(library.next_question(), rejected=[0])
    library.skip(library.next_question())
    library.save_search("Ann in 2020", "Ann", without=[bo], since="2020-06", until="2020-09-16")
    library.set_caution(0.5)
    library.set_exclusions(["Screenshots"])
    library.split(faces[bo][-2:], "Undone")


def _publish(source, target):
    """Without backups, free pages and what these still hold."""
    (target / "policies").mkdir(parents=True)
    for name in ("library.db", "thumbnails.db"):
        with closing(sqlite3.connect(shutil.copyfile(source / name, target / name))) as db:
            db.execute("VACUUM")
        assert os.fsencode(source.parent.name) not in (target / name).read_bytes()


def _small(policy, taught=None):
    """One of its networks, and an SVM of few examples."""
    layers = {name: getattr(policy.perceptron, name)[:1] for name in ("first", "second", "last")}
    perceptron, examples = replace(policy.perceptron, **layers), policy.examples[np.arange(0, len(policy.examples), 40)]
    fitted = Examples.joined([examples, taught]) if taught else examples
    return replace(policy, perceptron=perceptron, examples=examples, svm=refit(perceptron, fitted, like=policy.svm))


def _written(value, indent=""):
    """JSON, with a line for each record."""
    inner = indent + "  "
    if isinstance(value, dict):
        lines, ends = [f'{inner}"{key}": {_written(each, inner)}' for key, each in value.items()], "{}"
    elif isinstance(value, list) and value and isinstance(value[0], list):
        lines, ends = [inner + json.dumps(each, ensure_ascii=False) for each in value], "[]"
    else:
        return json.dumps(value, ensure_ascii=False)
    return ends[0] + "\n" + ",\n".join(lines) + "\n" + indent + ends[1] + "\n" * (not indent)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(sys.argv[1]), Path(folder).resolve())
