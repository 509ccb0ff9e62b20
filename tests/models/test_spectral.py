import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pytest import approx

from sdp_hook.models.spectral import CLIPPED, MADSpectralClassifier

ROWS = np.array([(10, 1), (20, 3), (30, 2), (40, 6), (90, 5), (120, 12)])
BOTH_FORMS = pytest.mark.parametrize("settings", [{}, CLIPPED])


def test_worked_example():
    model = MADSpectralClassifier().fit(ROWS)
    assert model.split_.graph.eigenvalue == approx(0.716893, abs=1e-6)
    assert model.split_.vector == approx(
        [-0.181967, -0.035873, -0.072064, 0.881388, 0.381147, -0.195681], abs=1e-6
    )
    assert model.split_.threshold == approx(0.134855, abs=1e-6)
    assert model.split_.clusters.tolist() == [0, 0, 0, 1, 1, 0]
    assert model.labels_.tolist() == [0, 0, 0, 0, 1, 1]


def test_worked_example_clipped():
    model = MADSpectralClassifier(clipped=True).fit(ROWS)
    assert (model.split_.graph.eigenvalue, model.split_.threshold) == approx((0.018607, 0.234082), abs=1e-6)
    assert model.labels_.tolist() == [0, 0, 0, 0, 1, 1]


@BOTH_FORMS
def test_landmarks_agree_with_the_exact_graph(modules, settings):
    exact, near = (MADSpectralClassifier(**settings, max_nodes=nodes).fit(modules[0]) for nodes in (400, 300))
    assert exact.split_.vector @ near.split_.vector > 0.95
    assert np.mean(exact.labels_ == near.labels_) > 0.95


@BOTH_FORMS
def test_an_unseen_row_scores_like_its_neighbours(modules, settings):
    model = MADSpectralClassifier(**settings).fit(modules[0])
    assert model.score_samples(modules[0] * 1.0001) == approx(model.scores_, rel=0.001, abs=0.002)


@BOTH_FORMS
def test_degenerate_graphs(settings):
    model = MADSpectralClassifier(**settings)
    assert model.fit_predict([[3, 4]]).tolist() == [0]
    assert not model.fit_predict(np.full((3000, 2), 0.1)).any()
    assert model.fit([[1, 1], [9, 9]]).scores_.argmax() == 1
    assert model.fit(ROWS[:, :1]).scores_.argmax() == 5


def test_a_repeated_eigenvalue_falls_back_on_row_sums():
    three_pieces = np.vstack([np.eye(3), -np.eye(3)])
    assert MADSpectralClassifier().fit(three_pieces).split_.graph.eigenvalue is None


@BOTH_FORMS
@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=8), elements=st.integers(0, 3)))
def test_any_small_table_gets_finite_scores_that_predict_repeats(settings, X):
    model = MADSpectralClassifier(**settings).fit(X)
    assert np.isfinite(model.scores_).all()
    assert model.predict(X).tolist() == model.labels_.tolist()
    assert model.fit(X[::-1]).scores_[::-1] == approx(model.fit(X).scores_, abs=1e-5)
