"""Synthetic defective rows, and how far CIB trusts each (steps 1 and 2 of the method)."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.neighbors import NearestNeighbors

from sdp_hook.models.arrays import Flags, Floats, Indices, Scaling, min_max


@dataclass(frozen=True)
class Synthetic:
    rows: Floats
    credibility: Floats
    anchors: Indices  # for each row, its nearest real defective row

    @classmethod
    def none(cls, columns: int) -> Self:
        return cls(np.empty((0, columns)), np.empty(0), np.empty(0, dtype=int))

    def weights(self, real_weights: Floats) -> Floats:
        """The real rows' weights, then the synthetic rows': credibility times the anchor's weight."""
        return np.concatenate([real_weights, self.credibility * real_weights[self.anchors]])


def smote(X: Floats, defective: Flags, neighbours: int, random: np.random.RandomState) -> Floats:
    """The paper's SMOTE, which unlike imbalanced-learn's makes equally many rows from each defective one."""
    seeds = X[defective]
    if len(seeds) < 2:
        return seeds[:0]
    neighbours = min(neighbours, len(seeds) - 1)
    nearest = NearestNeighbors(n_neighbors=neighbours).fit(min_max(seeds)).kneighbors(return_distance=False)
    origins = np.repeat(np.arange(len(seeds)), max(1, int((~defective).sum()) // len(seeds) - 1))
    partners = nearest[origins, random.randint(neighbours, size=len(origins))]
    made: Floats = seeds[origins] + random.rand(len(origins), 1) * (seeds[partners] - seeds[origins])
    return made


def credibility(defective_neighbours: Indices, asked: int, found: int) -> Floats:
    """0 with no defective row among the neighbours, 1 with only defective ones, and 0.9 with two."""
    steepness = math.log(10) * (max(asked - 2, 1) / 2) ** 2
    with np.errstate(divide="ignore"):
        ratio = defective_neighbours / (found - defective_neighbours)
    return 1 - np.exp(-steepness * ratio**2)


def judge(made: Floats, X: Floats, defective: Flags, neighbours: int) -> Synthetic:
    """Rate each made row by its nearest real rows, and discard those with only clean ones around."""
    if not len(made):
        return Synthetic.none(X.shape[1])
    scale = Scaling.min_max(X)
    search = NearestNeighbors(n_neighbors=min(neighbours, len(X))).fit(scale(X))
    nearest = search.kneighbors(scale(made), return_distance=False)
    support = defective[nearest]
    anchors = nearest[np.arange(len(made)), support.argmax(axis=1)]
    trust = credibility(support.sum(axis=1), neighbours, nearest.shape[1])
    kept = support.any(axis=1)
    return Synthetic(made[kept], trust[kept], anchors[kept])
