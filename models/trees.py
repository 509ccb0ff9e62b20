"""Tree ensembles as plain data, which JSON can hold and which can be scored without numpy.

A tree is a leaf's value, or `[feature, threshold, left, right]`; rows above the threshold go right.
An ensemble is a list of trees, and its score is their sum.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

Tree: TypeAlias = float | list[Any]

_FLOAT32_DIGITS = 24


def tree_sum(trees: Sequence[Tree], columns: Sequence[Any] | Any) -> Any:
    """Score one row, given its numbers, or many, given a numpy array for each column (`X.T`)."""
    zero = 0.0 * (columns[0] > 0)  # in the shape of the answer, should no tree have a split
    return sum((_value(tree, columns) for tree in trees), zero)


def _value(tree: Tree, columns: Any) -> Any:
    if not isinstance(tree, list):
        return tree
    feature, threshold, left, right = tree
    above = columns[feature] > threshold
    if isinstance(above, bool):
        return _value(right if above else left, columns)
    # Unlike left + above * (right - left) this does not round, so one row scores exactly as many do.
    return ~above * _value(left, columns) + above * _value(right, columns)


def from_sklearn(tree: Any, leaf_values: Sequence[float] | Any) -> Tree:
    """Convert a fitted scikit-learn tree. `leaf_values` is indexed by node, as `tree.apply` is."""
    nodes = tree.tree_
    lefts, rights = nodes.children_left.tolist(), nodes.children_right.tolist()
    features, thresholds = nodes.feature.tolist(), nodes.threshold.tolist()

    def convert(node: int) -> Tree:
        if lefts[node] < 0:
            return float(leaf_values[node])
        left, right = convert(lefts[node]), convert(rights[node])
        if isinstance(left, float) and left == right:
            return left
        return [features[node], _for_doubles(thresholds[node]), left, right]

    return convert(0)


def _for_doubles(threshold: float) -> float:
    """scikit-learn rounds a value to float32 before comparing; find where that rounding tips over."""
    if threshold == 0:
        return threshold
    step = math.ldexp(1.0, math.frexp(threshold)[1] - _FLOAT32_DIGITS)
    return (math.floor(threshold / step) + 0.5) * step
