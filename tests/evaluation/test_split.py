import numpy as np

from faceorg.evaluation.split import split
from faceorg.exchange.datasets.labelled import Labelled
from tests import synthetic

EVERYONE = synthetic.face_set([6] * 20, 10)


def people(*face_sets):
    """Who they really are, whatever number a face set gives them."""
    owner = {face.tobytes(): who for face, who in zip(EVERYONE.embedding, EVERYONE.person, strict=True)}
    return {owner[face.tobytes()] for face_set in face_sets for face in face_set.embedding} - {-1}


def part(start, stop):
    return Labelled(f"from {start}", EVERYONE[np.arange(start, stop)], {})


def test_without_training_face_sets_the_people_are_halved():
    bank, scored = split([part(0, 70), part(50, 130)], [])
    trained, tested = people(bank.face_set), people(*(face_set for _, face_set in scored))
    assert len(trained) == len(tested) == 10
    assert not trained & tested


def test_someone_who_is_scored_is_taken_out_of_the_training_face_sets():
    bank, ((_, face_set),) = split([part(0, 62)], [part(61, 130)])
    assert len(face_set) == 62
    assert people(bank.face_set) == set(range(11, 20))
