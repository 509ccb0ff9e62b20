"""The cut through the graph of rows' similarities that spectral classification rests on."""

from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from sdp_hook.models.arrays import Floats, Indices

_BLOCK = 256  # rows compared with the graph at a time
_TINY = 1e-9


class SimilarityGraph:
    """The second eigenvector of the normalised Laplacian of z-scored rows, as a function of any row.

    Similarity is the dot product: its magnitude, or if `clipped` its positive part. Up to `max_nodes`
    rows the graph is exact. Above that it joins `max_nodes` landmarks, so the work grows linearly.
    """

    def __init__(self, z: Floats, clipped: bool, max_nodes: int) -> None:
        self.clipped = clipped
        exact = len(z) <= max_nodes or not z.any()
        self.nodes = z[:max_nodes] if exact else _landmarks(z, max_nodes)
        # The exact clipped graph has no edge from a row to itself.
        self._own_node = {row.tobytes(): at for at, row in enumerate(self.nodes)} if clipped and exact else {}
        similarity = self._weigh(self.nodes @ self.nodes.T)
        if self._own_node:
            np.fill_diagonal(similarity, 0)
        root_degree = np.sqrt(similarity.sum(axis=1))
        self.eigenvalue, vector = _second_eigenpair(similarity, root_degree)
        self._pull = _divide(vector, root_degree)

    def place(self, z: Floats) -> tuple[Floats, Floats]:
        """Each row's entry in the eigenvector, up to a common factor, and its degree.

        The entries are all 0 if the graph has no single best cut.
        """
        both = np.column_stack([self._pull, np.ones(len(self.nodes))])
        sums = np.vstack([self._similarity(z[at : at + _BLOCK]) @ both for at in range(0, len(z), _BLOCK)])
        return _divide(sums[:, 0], np.sqrt(sums[:, 1])), sums[:, 1]

    def _similarity(self, z: Floats) -> Floats:
        similarity = self._weigh(z @ self.nodes.T)
        if self._own_node:
            for at, row in enumerate(z):
                if (own := self._own_node.get(row.tobytes())) is not None:
                    similarity[at, own] = 0
        return similarity

    def _weigh(self, products: Floats) -> Floats:
        return np.maximum(products, 0, out=products) if self.clipped else np.abs(products, out=products)


def _divide(values: Floats, divisors: Floats) -> Floats:
    """Rows that are joined to nothing get 0."""
    return values / np.where(divisors**2 > _TINY, divisors, np.inf)


def _landmarks(z: Floats, count: int) -> Floats:
    """Unit rows, drawn systematically in proportion to length. Sorting frees them of the rows' order."""
    z = z[np.argsort(z.sum(axis=1), kind="stable")]
    lengths = np.linalg.norm(z, axis=1)
    reach = lengths.cumsum()
    drawn: Indices = np.searchsorted(reach, (np.arange(count) + 0.5) / count * reach[-1])
    units: Floats = z[drawn] / lengths[drawn, None]
    return units


def _second_eigenpair(similarity: Floats, root_degree: Floats) -> tuple[float | None, Floats]:
    size = len(similarity)
    inverse = _divide(np.ones(size), root_degree)
    if np.count_nonzero(inverse) < 3:
        return None, np.zeros(size)
    known = [root_degree / np.linalg.norm(root_degree)]

    def product(vector: Floats) -> Any:
        # Adding the identity makes every eigenvalue positive, so that the known ones, sent to 0, are last.
        shifted = inverse * (similarity @ (inverse * vector)) + vector * (inverse > 0)
        return shifted - sum(unit * (unit @ shifted) for unit in known)

    # One at a time and from different starts, since a single Lanczos run sees a repeated eigenvalue once.
    values = []
    for start in np.random.default_rng(0).normal(size=(2, size)):
        value, vector = eigsh(
            LinearOperator((size, size), product, dtype=float), 1, which="LA", v0=start, tol=1e-10
        )
        values.append(float(value[0]))
        known.append(vector[:, 0])
    if values[0] - values[1] < _TINY:
        return None, np.zeros(size)
    return 2 - values[0], known[1]
