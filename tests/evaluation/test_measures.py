import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import davies_bouldin_score, roc_auc_score

from sdp_hook.evaluation import measures
from sdp_hook.evaluation.comparisons import compare
from sdp_hook.evaluation.trials import Result
from sdp_hook.models.arrays import z_scores


def test_worked_example():
    counts = [6, 4, 9, 81]
    found = measures.label_measures(np.repeat([1, 1, 0, 0], counts) > 0, np.repeat([1, 0, 1, 0], counts) > 0)
    assert [found[name] for name in ("f1", "mcc", "agf", "bal", "g")] == approx(
        [0.48, 0.420084, 0.716758, 0.5, 0.72], abs=1e-6
    )


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=1))
def test_auc_agrees_with_scikit_learn(rows):
    defective, scores = map(np.array, zip(*rows, strict=True))
    expected = approx(roc_auc_score(defective, scores)) if len(set(defective)) == 2 else None
    assert measures.auc(defective, scores) == expected


def test_davies_bouldin_agrees_with_scikit_learn():
    X = np.random.default_rng(0).lognormal(size=(30, 3))
    assert measures.davies_bouldin(X, X[:, 0] > 1) == approx(davies_bouldin_score(z_scores(X), X[:, 0] > 1))


def test_effort():
    found = measures.effort_measures(np.array([100.0, 100, 10]), np.array([125.0, 50, 30]))
    assert found == approx({"mdmre": 0.5, "pred25": 1 / 3, "mar": 95 / 3})


def compared(measure, ours, theirs):
    results = [
        Result("t", name, [{measure: value} for value in values])
        for name, values in (("a", ours), ("b", theirs))
    ]
    return compare(results, "b", [measure])[0]


def test_comparisons():
    higher = compared("f1", range(11, 23, 2), range(6))
    assert (higher.p, higher.cliffs_delta, higher.effect, higher.verdict) == (2 / 64, 1, "large", "better")
    assert compared("false_alarm", range(11, 23, 2), range(6)).verdict == "worse"
    assert compared("f1", range(6), range(6)).p == 1


def test_repeating_one_outcome_is_no_evidence():
    assert compared("f1", [2] * 20, [1] * 20).p is None
