import numpy as np
import pytest

from faceorg.arrays import unit
from faceorg.evaluation import baselines
from faceorg.evaluation.learned_baselines import Siamese
from faceorg.evaluation.scores import scores
from faceorg.evaluation.tuning import tune, tuned_baselines
from faceorg.grouping.neighbours.density import density_peaks
from faceorg.learning.bank import Bank
from faceorg.learning.paper import untrained
from faceorg.learning.simulate import Simulator
from tests import synthetic

NAMES = ["k-means", "GDL", "hierarchical", "affinity propagation", "density peaks", "SVM, fitted once", "Siamese net"]


@pytest.fixture(scope="module")
def tuned():
    bank = Bank.of(synthetic.face_set([10] * 60, 60, dimensions=24, noise=0.3), {})
    return {one.name: one for one in tuned_baselines(bank, untrained(bank), list(Simulator(bank, 0).face_sets(3)), 0)}


@pytest.mark.parametrize("name", NAMES)
def test_a_tuned_baseline_saves_work_on_other_people(tuned, name):
    face_set = synthetic.face_set([10] * 10, 10, dimensions=24, noise=0.3, seed=1)
    alone = scores(face_set.person, np.arange(len(face_set))).cost
    assert scores(face_set.person, tuned[name].group(face_set)).cost < 0.6 * alone


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("rows", [[0], [0, 1], [0] * 5], ids=["one face", "two faces", "duplicates"])
def test_a_baseline_labels_every_face_of_a_tiny_face_set(tuned, name, rows):
    assert tuned[name].group(synthetic.face_set([2], dimensions=24)[np.array(rows)]).shape == (len(rows),)


def test_tuning_takes_the_cheapest_value():
    def sweep(face_set, cosines):
        return baselines.hierarchical(unit(face_set.embedding), cosines)

    assert tune("", sweep, "", np.array([-0.5, 0.5, 0.99]), [synthetic.face_set([5, 5])]).value == 0.5


def test_degree_linkage_follows_its_formula():
    random = np.random.default_rng(0)
    weights, labels = random.random((9, 9)), np.array([0, 0, 1, 1, 1, 2, 2, 2, 2])
    a, b = labels == 0, labels == 2
    expected = sum((weights[x][:, y] @ weights[y][:, x]).sum() / x.sum() ** 2 for x, y in ((a, b), (b, a)))
    assert baselines.degree_linkage(baselines.sparse.csr_array(weights), labels)[0, 2] == pytest.approx(expected)


def test_the_density_peaks_baseline_is_the_public_one():
    vectors = unit(synthetic.face_set([9, 6, 3], 4, noise=1).embedding)
    for tau, labels in zip((0.7, 0.99), baselines.density_peaks(vectors, np.array([0.7, 0.99])), strict=True):
        assert synthetic.partition(labels) == synthetic.partition(density_peaks(vectors, tau=tau))


def test_the_siamese_gradient_is_the_slope_of_its_loss():
    random = np.random.default_rng(0)
    net = Siamese([random.normal(size=shape) for shape in ((5, 6), (7, 6), (7, 3))])
    vectors, who = random.normal(size=(8, 4)), np.arange(8) // 2
    before, gradients = net.loss(vectors, who[:, None] == who)
    for layer, gradient in zip(net.layers, gradients, strict=True):
        step = 1e-6 * random.normal(size=layer.shape)
        layer += step
        assert net.loss(vectors, who[:, None] == who)[0] - before == pytest.approx((gradient * step).sum(), rel=0.01)
        layer -= step
