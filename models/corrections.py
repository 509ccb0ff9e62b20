"""Confidence-rated boosting: shallow trees that each add a small correction to a given log-odds.

Synthetic rows help to choose where a tree splits, but two things keep them from inflating the odds.
A defective row shares its weight with the synthetic rows anchored to it, so the classes keep their
true proportions. And a leaf's value, a Newton step on the logistic loss, comes from real rows only.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from sdp_hook.models.arrays import Flags, Floats
from sdp_hook.models.credibility import Synthetic
from sdp_hook.models.splits import Splits, quantile_thresholds
from sdp_hook.models.trees import Tree, tree_sum

_THRESHOLDS = 32
# Added to each leaf's curvature, which for rare defects is about the number of them that it expects.
_DAMPING = 5.0


def boost_corrections(
    X: Floats, defective: Flags, synthetic: Synthetic, log_odds: Floats, learning_rate: float, depth: int
) -> Iterator[Tree]:
    real = len(X)
    splits = Splits(np.asfortranarray(np.vstack([X, synthetic.rows])), quantile_thresholds(X, _THRESHOLDS))
    share = 1 / (1 + np.bincount(synthetic.anchors, synthetic.credibility, minlength=real))

    def grow(inside: Flags, levels: int, residual: Floats, curvature: Floats, spread: Floats) -> Tree:
        test = _best_split(splits, spread * inside[:, None]) if levels else None
        if test is None:
            here = inside[:real]
            return float(learning_rate * (residual @ here) / (curvature @ here + _DAMPING))
        above = splits.rows[:, test[0]] > test[1]
        sides = (inside & ~above, inside & above)
        return [*test, *(grow(side, levels - 1, residual, curvature, spread) for side in sides)]

    while True:
        chance = expit(log_odds)
        residual, curvature = defective - chance, chance * (1 - chance)
        spread = np.column_stack([synthetic.weights(share * amount) for amount in (residual, curvature)])
        tree = grow(np.ones(len(splits.rows), dtype=bool), depth, residual, curvature, spread)
        yield tree
        log_odds = log_odds + tree_sum([tree], splits.rows[:real].T)


def _best_split(splits: Splits, amounts: Floats) -> tuple[int, float] | None:
    """The test that most lowers the loss, given each row's residual and curvature; None if none does."""

    def merit(sums: Floats) -> Floats:
        return sums[..., 0] ** 2 / (sums[..., 1] + _DAMPING)

    whole = np.ones(len(amounts)) @ amounts
    left = splits.left_sums(amounts)
    gain = np.round(merit(left) + merit(whole - left) - merit(whole), 9)
    return splits.test(int(gain.argmax())) if gain.max() > 0 else None
