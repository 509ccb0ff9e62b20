"""MAD-spectral classification without scikit-learn, which takes longer to import than this takes to run."""

import numpy as np

from sdp_hook.models.arrays import Flags, Floats, Scaling, signed_log
from sdp_hook.models.similarity_graph import SimilarityGraph

MAX_NODES = 2000
_DIGITS = 12  # equal rows must tie, whatever the rounding in a matrix product


class SpectralSplit:
    """Splits unlabelled rows in two. `MADSpectralClassifier` describes the settings.

    `scores` (higher is riskier) and `margins` (above 0 is defective) are those of the rows given.
    """

    def __init__(
        self, X: Floats, *, clipped: bool, log: bool, cut: str = "mad", max_nodes: int = MAX_NODES
    ) -> None:
        self._clipped, self._log, self._by_degree = clipped, log, clipped and cut == "zero"
        self._scaling = Scaling.z_score(signed_log(X) if log else X)
        z = self._standardise(X)
        row_sums = z.sum(axis=1).round(_DIGITS)
        self.graph = SimilarityGraph(z, clipped, max_nodes)
        entries, degrees = self.graph.place(z)
        # The eigenvector is turned to point the way the metrics grow; with no such way, row sums stand in.
        agreement = float(entries @ row_sums)
        length = float(np.linalg.norm(entries))
        usable = abs(agreement) > 1e-9 * length * np.linalg.norm(row_sums)
        self._factor = np.sign(agreement) / length if usable else None
        self.vector = self._orient(entries, row_sums)
        self.threshold = float(np.median(abs(self.vector - np.median(self.vector)))) if cut == "mad" else 0.0
        self.clusters: Flags = self.vector > self.threshold
        self._cluster_means = np.array(
            [row_sums[side if side.any() else ~side].mean() for side in (~self.clusters, self.clusters)]
        )
        self.scores, self.margins = self._judge(self.vector, degrees, row_sums)

    def judge(self, X: Floats) -> tuple[Floats, Floats]:
        """The scores and margins of any rows, seen or not."""
        z = self._standardise(X)
        row_sums = z.sum(axis=1).round(_DIGITS)
        entries, degrees = self.graph.place(z)
        return self._judge(self._orient(entries, row_sums), degrees, row_sums)

    def _standardise(self, X: Floats) -> Floats:
        return self._scaling(signed_log(X) if self._log else X)

    def _orient(self, entries: Floats, row_sums: Floats) -> Floats:
        return row_sums if self._factor is None else np.round(entries * self._factor, _DIGITS)

    def _judge(self, vector: Floats, degrees: Floats, row_sums: Floats) -> tuple[Floats, Floats]:
        if not self._clipped:
            own_mean = self._cluster_means[(vector > self.threshold).astype(int)]
            return row_sums, np.round(row_sums - own_mean, _DIGITS - 2)
        if self._by_degree and self._factor is not None:
            vector = vector / np.sqrt(np.where(degrees > 0, degrees, np.inf))
        return vector, vector - self.threshold
