"""Boosting by weighted vote of full-grown trees (steps 3 to 5 of CIB; AdaBoost without synthetic rows)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from sdp_hook.models.arrays import Flags, Floats
from sdp_hook.models.credibility import Synthetic

_LEAF_WEIGHT = 2  # as in C4.5; without it the first tree is perfect and ends the boosting


@dataclass(frozen=True)
class Voter:
    tree: Any
    alpha: float

    def node_values(self, soft: bool) -> Floats:
        """Each node's vote: its share of defective weight, or that share rounded."""
        share: Floats = self.tree.tree_.value[:, 0, 1]
        return share if soft else (share > 0.5).astype(float)

    def votes(self, X: Floats, soft: bool) -> Floats:
        leaves = self.tree.tree_.apply(np.ascontiguousarray(X, dtype=np.float32))
        votes: Floats = self.node_values(soft)[leaves]
        return votes


def entropy_tree(X: Floats, defective: Flags, weights: Floats, **options: Any) -> Any:
    """The stand-in for C4.5."""
    floor = min(0.5, _LEAF_WEIGHT / weights.sum())
    tree = DecisionTreeClassifier(criterion="entropy", min_weight_fraction_leaf=floor, **options)
    return tree.fit(X, defective, sample_weight=weights)


def vote_strength(error: float, rows: int) -> float:
    error = min(max(error, 0.5 / rows), 0.499)
    return 0.5 * math.log((1 - error) / error)


def reweigh(weights: Floats, wrong: Flags, alpha: float) -> Floats:
    weights = weights * np.exp(np.where(wrong, alpha, -alpha))
    return weights * (len(weights) / float(weights.sum()))


def boost_votes(
    X: Floats,
    defective: Flags,
    synthetic: Synthetic,
    learning_rate: float = 1.0,
    costs: Floats | float = 1.0,
    **tree_options: Any,
) -> Iterator[Voter]:
    """Yield a voter a round until one is perfect or no better than chance. `costs` gives AdaC2."""
    rows = np.vstack([X, synthetic.rows]).astype(np.float32)
    labels = np.concatenate([defective, np.ones(len(synthetic.rows), dtype=bool)])
    weights: Floats = np.ones(len(X))
    first = True
    while True:
        tree = entropy_tree(rows, labels, synthetic.weights(weights), **tree_options)
        wrong = Voter(tree, 1.0).votes(rows[: len(X)], soft=False) != defective
        weights = weights * costs
        error = float(weights[wrong].sum() / weights.sum())
        alpha = learning_rate * vote_strength(error, len(X))
        if error < 0.5 or first:
            yield Voter(tree, alpha)
        if error >= 0.5 or not wrong.any():
            return
        weights, first = reweigh(weights, wrong, alpha), False
