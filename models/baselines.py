"""The simple, strong baselines that any defect predictor should have to beat."""

from typing import Any, Self

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import precision_recall_curve

from sdp_hook.models.arrays import Flags, Floats
from sdp_hook.models.base import DefectClassifier


def best_f1_cut(scores: Floats, defective: Flags) -> float:
    """The cut for which "score > cut" has the best F1; halfway between two scores."""
    precision, recall, lowest_flagged = precision_recall_curve(defective, scores)
    f1 = (precision * recall / np.maximum(precision + recall, 1e-12))[:-1]
    lowest = lowest_flagged[f1.argmax()]
    below = scores[scores < lowest]
    return float((lowest + below.max()) / 2 if len(below) else lowest - 1)


class SizeClassifier(DefectClassifier):
    """Scores a row by one column, its size.

    The cut is the one with the best F1 on the training rows. Given `share`, it flags that share of the
    rows instead, and needs no labels.
    """

    def __init__(self, column: int = 0, *, share: float | None = None) -> None:
        self.column = column
        self.share = share

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.share is None:
            X, defective = self._training_data(X, y)
            self.cut_ = best_f1_cut(X[:, self.column], defective)
        else:
            self.cut_ = float(np.quantile(self._unlabelled_data(X, y)[:, self.column], 1 - self.share))
        return self

    def decision_function(self, X: Any) -> Floats:
        return self._new_rows(X)[:, self.column] - self.cut_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.share is None
        tags.classifier_tags.poor_score = True
        return tags


class TunedForestClassifier(DefectClassifier):
    """A random forest of entropy trees, cut where its out-of-bag F1 is best."""

    def __init__(self, n_trees: int = 200, *, random_state: Any = None) -> None:
        self.n_trees = n_trees
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, defective = self._training_data(X, y)
        self.forest_ = RandomForestClassifier(
            self.n_trees, criterion="entropy", oob_score=True, random_state=self.random_state
        ).fit(X, defective)
        self.cut_ = best_f1_cut(self.forest_.oob_decision_function_[:, 1], defective)
        return self

    def decision_function(self, X: Any) -> Floats:
        X = self._new_rows(X)
        share: Floats = self.forest_.predict_proba(X)[:, 1]
        return share - self.cut_
