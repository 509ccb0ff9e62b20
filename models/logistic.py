"""Logistic regression as it suits code metrics: a baseline, and a part of the stronger methods."""

from typing import Any, Self

from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from sdp_hook.models.arrays import Floats, Scaling, signed_log
from sdp_hook.models.base import DefectClassifier


class LogisticClassifier(DefectClassifier):
    """Strongly regularised logistic regression on z-scored logs, with the classes weighted equally."""

    def __init__(self, C: float = 0.1) -> None:
        self.C = C

    def fit(self, X: Any, y: Any) -> Self:
        X, defective = self._training_data(X, y)
        logs = signed_log(X)
        self.scaling_ = Scaling.z_score(logs)
        self.regression_ = LogisticRegression(C=self.C, class_weight="balanced", max_iter=1000)
        self.regression_.fit(self.scaling_(logs), defective)
        return self

    def decision_function(self, X: Any) -> Floats:
        logs = signed_log(self._new_rows(X))
        logit: Floats = self.regression_.decision_function(self.scaling_(logs))
        return logit

    def chance(self, X: Any) -> Floats:
        """The probability of "defective", were both classes equally common."""
        probability: Floats = expit(self.decision_function(X))
        return probability
