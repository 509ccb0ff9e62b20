"""Sums up a replay: each method's measures, with intervals from resampling the files."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sdp_hook.forecast.backtest import Replay, Trial
from sdp_hook.forecast.model import CURVE_SHARES, HEADLINE_SHARE
from sdp_hook.models.arrays import Flags, Floats

MEASURES = ("auc", "top10", "found10", "calibration_error")
_RESAMPLES = 200
_BINS = 10


class Estimate(NamedTuple):
    value: float
    low: float  # a 95% interval
    high: float


class MethodResult(NamedTuple):
    name: str
    cutoffs: int
    measures: dict[str, Estimate | None]
    curve: list[float]  # the part of the fixes found at CURVE_SHARES


class Bin(NamedTuple):
    files: int
    forecast: float
    fixed: float


class Backtest(NamedTuple):
    replay: Replay
    methods: list[MethodResult]
    lead_over_size: Estimate  # in found10, on the same resamples
    calibration: list[Bin]  # sdp's, for the bins that hold a file


def _aucs(scores: Floats, fixed: Flags, weights: Floats) -> list[float]:
    ranks = np.unique(scores, return_inverse=True)[1]
    found = []
    for row in weights:
        bad, good = np.bincount(ranks, row * fixed), np.bincount(ranks, row * ~fixed)
        pairs = bad.sum() * good.sum()
        found.append(bad @ (good.cumsum() - good / 2) / pairs if pairs else 0.5)
    return found


def _top_tens(scores: Floats, fixed: Flags, weights: Floats) -> Floats:
    order = np.argsort(-scores, kind="stable")
    taken = np.diff(np.minimum(weights[:, order].cumsum(axis=1), 10), prepend=0)
    return np.asarray(taken @ fixed[order] / np.maximum(taken.sum(axis=1), 1))


def _bin_sums(risks: Floats, *amounts: Floats) -> Floats:
    bins = np.minimum((risks * _BINS).astype(int), _BINS - 1)
    return np.array([np.bincount(bins, amount, _BINS) for amount in amounts])


def _samples(name: str, trials: Sequence[Trial], weights: Sequence[Floats]) -> dict[str, Floats]:
    """Each measure under each row of weights, averaged over the cut-offs."""
    runs = [
        (trial.answers[name], trial.fixed, rows)
        for trial, rows in zip(trials, weights, strict=True)
        if name in trial.answers
    ]
    samples = {
        "auc": np.mean([_aucs(answer.scores, fixed, rows) for answer, fixed, rows in runs], axis=0),
        "top10": np.mean([_top_tens(answer.scores, fixed, rows) for answer, fixed, rows in runs], axis=0),
        "found10": np.mean(
            [[a.reading.found([HEADLINE_SHARE], row)[0] for row in rows] for a, _, rows in runs], axis=0
        ),
    }
    if all(answer.is_chance for answer, _, _ in runs):
        gaps = sum(
            _bin_sums(answer.scores, *(rows * (answer.scores - fixed))) for answer, fixed, rows in runs
        )
        files = sum(rows.sum(axis=1) for _, _, rows in runs)
        samples["calibration_error"] = np.abs(gaps).sum(axis=1) / np.maximum(files, 1)
    return samples


def _estimate(samples: Floats) -> Estimate:
    value, (low, high) = float(samples[0]), np.quantile(samples[1:], [0.025, 0.975]).tolist()
    return Estimate(value, min(low, value), max(high, value))


def _calibration(trials: Sequence[Trial]) -> list[Bin]:
    runs = [(trial.answers["sdp"].scores, trial.fixed) for trial in trials if trial.answers["sdp"].is_chance]
    sums = sum(
        (_bin_sums(risks, np.ones(len(risks)), risks, fixed * 1.0) for risks, fixed in runs),
        np.zeros((3, _BINS)),
    )
    return [Bin(int(files), risk / files, fixed / files) for files, risk, fixed in sums.T.tolist() if files]


def summarise(replay: Replay) -> Backtest:
    trials = replay.trials
    # A file keeps its weight across cut-offs, since its years are not independent. Row 0 is the plain data.
    column = {path: at for at, path in enumerate(sorted({path for trial in trials for path in trial.paths}))}
    draws = np.random.default_rng(0).poisson(1, (_RESAMPLES + 1, len(column))).astype(float)
    draws[0] = 1
    weights = [draws[:, [column[path] for path in trial.paths]] for trial in trials]
    names = dict.fromkeys(name for trial in reversed(trials) for name in trial.answers)
    samples = {name: _samples(name, trials, weights) for name in names}
    methods = []
    for name, measured in samples.items():
        curves = [
            trial.answers[name].reading.found(CURVE_SHARES) for trial in trials if name in trial.answers
        ]
        measures = {key: _estimate(measured[key]) if key in measured else None for key in MEASURES}
        methods.append(MethodResult(name, len(curves), measures, np.mean(curves, axis=0).tolist()))
    lead = _estimate(samples["sdp"]["found10"] - samples["size"]["found10"])
    return Backtest(replay, methods, lead, _calibration(trials))
