"""Ranks files from their metrics alone, with MAD-spectral clustering."""

from collections.abc import Mapping

import numpy as np

from sdp_hook.forecast.features import Features
from sdp_hook.forecast.model import Model
from sdp_hook.forecast.prior import dot, load_prior
from sdp_hook.models.arrays import Flags, Floats
from sdp_hook.models.spectral_split import SpectralSplit

# Metrics that all grow with risk, as the method assumes.
METRICS = ("loc", "distinct_operands", "tokens", "branches", "imports")


def metric_table(files: Mapping[str, Features]) -> Floats:
    return np.array(
        [[getattr(features, name) for name in METRICS] for features in files.values()], dtype=float
    )


def _prior_scores(files: Mapping[str, Features]) -> Floats:
    return np.array([dot(load_prior().file, features.logged()) for features in files.values()])


def as_ranking(
    name: str, why: str, files: Mapping[str, Features], scores: Floats, stands_out: Flags
) -> Model:
    """A model whose risk is the share of files that score lower, ties counting half."""
    ordered = np.sort(scores)
    ranks = (
        (np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right"))
        / 2
        / len(scores)
    )
    # The plan adds these to the prior's view of each stop, so they are put on its scale.
    scaled = np.quantile(_prior_scores(files), ranks) if files else scores
    columns = zip(scaled.round(9).tolist(), ranks.tolist(), stands_out.tolist(), strict=True)
    return Model(name, why, ranks=dict(zip(files, columns, strict=True)))


def prior_ranking(why: str, files: Mapping[str, Features]) -> Model:
    """Without history the prior can order files, but cannot say how often they are fixed."""
    scores = _prior_scores(files)
    return as_ranking("prior", why, files, scores, np.ones(len(scores), dtype=bool))


def spectral_model(name: str, why: str, files: Mapping[str, Features]) -> Model:
    if not files:
        return Model(name, why, ranks={})
    is_ours = name != "spectral-paper"
    split = SpectralSplit(metric_table(files), clipped=is_ours, log=is_ours)
    return as_ranking(name, why, files, split.scores, split.margins > 0)
