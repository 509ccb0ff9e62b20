"""What the CIB and CSBst papers compare themselves with. An entropy tree stands in for C4.5."""

from itertools import islice
from typing import Any, Self

import numpy as np
from imblearn.under_sampling import RandomUnderSampler
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight

from sdp_hook.models.arrays import Flags, Floats, Indices, Scaling
from sdp_hook.models.base import DefectClassifier
from sdp_hook.models.credibility import Synthetic, smote
from sdp_hook.models.voting import Voter, boost_votes, entropy_tree, vote_strength

_NEIGHBOURS = 5


def mahakil(X: Floats, defective: Flags) -> Floats:
    """Rows that balance the classes, bred from unlike pairs of defective rows (Bennin et al., 2018)."""
    parents = X[defective]
    wanted, half = len(X) - 2 * len(parents), len(parents) // 2
    if wanted <= 0 or not half:
        return X[:0]
    centred = parents - parents.mean(axis=0)
    inverse = np.linalg.pinv(np.atleast_2d(np.cov(centred.T)))
    parents = parents[np.argsort(-((centred @ inverse) * centred).sum(axis=1), kind="stable")]
    left, right, made = parents[:half], parents[half : 2 * half], X[:0]
    while len(made) < wanted:
        children = (left + right) / 2
        made = np.vstack([made, children])
        left, right = np.vstack([left, children]), np.vstack([children, right])
    return made[:wanted]


class ResampledTreeClassifier(DefectClassifier):
    """One tree, after `sampling`: "none", "rus" (random undersampling), "smote" or "mahakil"."""

    def __init__(self, sampling: str = "none", *, random_state: Any = None) -> None:
        self.sampling = sampling
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self._require("sampling", "none", "rus", "smote", "mahakil")
        X, defective = self._training_data(X, y)
        random = check_random_state(self.random_state)
        if self.sampling == "rus":
            X, defective = RandomUnderSampler(random_state=random).fit_resample(X, defective)
        elif self.sampling != "none":
            made = (
                smote(X, defective, _NEIGHBOURS, random)
                if self.sampling == "smote"
                else mahakil(X, defective)
            )
            X, defective = np.vstack([X, made]), np.append(defective, np.ones(len(made), dtype=bool))
        self.voter_ = Voter(entropy_tree(X, defective, np.ones(len(X)), random_state=random), 1.0)
        return self

    def decision_function(self, X: Any) -> Floats:
        X = self._new_rows(X)
        return self.voter_.votes(X, soft=True) - 0.5


class _Ensemble(DefectClassifier):
    def __init__(self, n_rounds: int = 20, *, random_state: Any = None) -> None:
        self.n_rounds = n_rounds
        self.random_state = random_state


class AdaC2Classifier(_Ensemble):
    """AdaBoost in which a defective row costs as many clean ones as there are to each defective one."""

    def fit(self, X: Any, y: Any) -> Self:
        X, defective = self._training_data(X, y)
        costs = np.where(defective, (~defective).sum() / defective.sum(), 1.0)
        random = check_random_state(self.random_state)
        voters = boost_votes(X, defective, Synthetic.none(X.shape[1]), costs=costs, random_state=random)
        self.voters_ = list(islice(voters, self.n_rounds))
        return self

    def decision_function(self, X: Any) -> Floats:
        X = self._new_rows(X)
        votes = [voter.votes(X, soft=False) for voter in self.voters_]
        share: Floats = np.average(votes, axis=0, weights=[voter.alpha for voter in self.voters_])
        return share - 0.5


class CSCEClassifier(_Ensemble):
    """Averages class-balanced trees on bootstrap samples; defective above the training defect rate.

    A reconstruction: the CSBst paper only names it.
    """

    def fit(self, X: Any, y: Any) -> Self:
        X, defective = self._training_data(X, y)
        random = check_random_state(self.random_state)
        balance = compute_sample_weight("balanced", defective)
        draws = random.multinomial(len(X), np.full(len(X), 1 / len(X)), size=self.n_rounds)
        self.voters_ = [
            Voter(entropy_tree(X, defective, balance * d, random_state=random), 1.0) for d in draws
        ]
        self.cut_ = float(defective.mean())
        return self

    def decision_function(self, X: Any) -> Floats:
        X = self._new_rows(X)
        share: Floats = np.mean([voter.votes(X, soft=True) for voter in self.voters_], axis=0)
        return share - self.cut_


class CSBKNNClassifier(_Ensemble):
    """CSBst's boosting of 5-nearest-neighbour learners, each on a resample and half the columns.

    A reconstruction: the CSBst paper only names it.
    """

    _COST = 1.6

    def fit(self, X: Any, y: Any) -> Self:
        X, defective = self._training_data(X, y)
        random = check_random_state(self.random_state)
        self.scaling_ = Scaling.min_max(X)
        X = self.scaling_(X)
        weights = compute_sample_weight("balanced", defective) / len(X)
        self.learners_: list[tuple[float, _Neighbours]] = []
        for _ in range(self.n_rounds):
            rows = random.choice(len(X), len(X), p=weights)
            columns = random.permutation(X.shape[1])[: max(1, X.shape[1] // 2)]
            learner = _Neighbours(X[rows], defective[rows], columns)
            wrong = learner.flags(X) != defective
            if (error := float(weights[wrong].sum())) < 0.5:
                alpha = vote_strength(error, len(X))
                self.learners_.append((alpha, learner))
                weights *= np.exp(alpha * np.where(wrong, np.where(defective, self._COST, 1), -1))
                weights /= weights.sum()
        return self

    def decision_function(self, X: Any) -> Floats:
        X = self._new_rows(X)
        votes = (
            np.where(learner.flags(self.scaling_(X)), alpha, -alpha) for alpha, learner in self.learners_
        )
        return sum(votes, np.zeros(len(X)))


class _Neighbours:
    def __init__(self, X: Floats, defective: Flags, columns: Indices) -> None:
        self.search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(X)), algorithm="brute").fit(
            X[:, columns]
        )
        self.defective, self.columns = defective, columns

    def flags(self, X: Floats) -> Flags:
        nearest = self.search.kneighbors(X[:, self.columns], return_distance=False)
        majority: Flags = self.defective[nearest].mean(axis=1) > 0.5
        return majority
