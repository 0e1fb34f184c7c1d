"""What a library holds, as plain values. Fields are named one by one, so that a new field changes nothing here."""

import hashlib
import json

from faceorg.library.browsing.browse import Browser


def state(library):
    """All that undo and redo change."""
    covers = {person.id: person.cover for person in Browser(library._open.store).summaries()}
    faces = library.faces()
    return _plain(
        people=[(one.id, one.name, one.hidden, covers[one.id], one.faces) for one in library.people()],
        alone=[face.id for face in faces if face.person is None],
        confirmed=[face.id for face in faces if face.confirmed],
        dismissed=Browser(library._open.store).dismissed(),
        refusals=library._open.store.rows("SELECT face, person FROM refusals ORDER BY face, person"),
        in_photos=[(face.id, face.photo, face.path.as_posix(), face.box, face.taken) for face in faces if face.path],
        corrections=[(one.id, one.kind, one.cost, one.faces, one.made) for one in library.corrections()],
    )


def rest(library):
    ids, album = library._open.store.embeddings.face_set()
    crops = [library._open.thumbnails.face(face.id) or b"" for face in library.faces() if face.path]
    return _plain(
        pack=library.pack(),
        embeddings=_digest(ids.astype("<i8"), album.embedding.astype("<f4"), album.landmarks.astype("<f4")),
        thumbnails=_digest(*crops),
        folders=[folder.as_posix() for folder in Browser(library._open.store).folders()],
        settings=(library.caution(), library.exclusions()),
        searches=[(name, [photo.id for photo in library.find_saved(name)]) for name in library.saved_searches()],
        runs=[(run.id, run.name, run.started, run.ended, run.corrections, run.cost) for run in library.runs()],
        learnings=[(one.id, one.kept, one.in_use, one.examples, one.cost_after) for one in library.learnings()],
    )


def margins(policy):
    """A default policy's verdicts on some of the examples that it carries."""
    return [round(float(value), 4) for value in policy.margins(policy.examples.features[::10])]


def _plain(**values):
    return json.loads(json.dumps(values))


def _digest(*parts):
    return hashlib.sha256(b"".join(map(bytes, parts))).hexdigest()[:16]
