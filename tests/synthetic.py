"""Made-up faces for tests that need no photos: each person is a direction, and each face lies near it."""

import numpy as np

from faceorg.grouping.face_set import FaceSet


def arrays(sizes, strangers=0, *, noise=0.5, seed=0, dimensions=128, model="sface"):
    """Return the arrays of an album file, in order of person. By default, one person has cosines of about 0.8."""
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(len(sizes) + strangers), [*sizes, *[1] * strangers])
    count = len(who)
    embedding = random.normal(size=(who.max() + 1, dimensions))[who] + noise * random.normal(size=(count, dimensions))
    landmarks = np.array([[30, 45], [70, 45], [50, 68], [34, 88], [66, 88]]) + random.normal(size=(count, 5, 2))
    return {
        "embedding": (10 * embedding / np.linalg.norm(embedding, axis=1, keepdims=True)).astype(np.float32),
        "box": np.tile(np.float32([0, 0, 100, 120]), (count, 1)),
        "landmarks": landmarks.astype(np.float32),
        "score": random.uniform(0.9, 0.95, count).astype(np.float32),
        "photo": np.arange(count),
        "person": np.where(who < len(sizes), who, -1),
        "model": model,
    }


def face_set(*arguments, **options):
    return FaceSet.of(**arrays(*arguments, **options))


def save(path, columns, rows=slice(None)):
    np.savez(path, **{name: column if name == "model" else column[rows] for name, column in columns.items()})
    return path


def partition(labels):
    """Return the groups as sets of rows, whatever their numbers."""
    labels = np.asarray(labels)
    return {frozenset(np.flatnonzero(labels == label) if label >= 0 else [row]) for row, label in enumerate(labels)}
