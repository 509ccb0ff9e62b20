"""Fits each method on each fold, on every core, and gathers the measures."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.impute import SimpleImputer

from sdp_hook.console import progress
from sdp_hook.evaluation import measures
from sdp_hook.evaluation.datasets import Dataset
from sdp_hook.evaluation.protocols import Fold, Protocol
from sdp_hook.models.arrays import signed_log
from sdp_hook.models.methods import Method

Measures = dict[str, float | None]


@dataclass(frozen=True)
class Result:
    dataset: str
    method: str
    repeats: list[Measures]  # each repeat's mean over its folds
    errors: list[float] = field(default_factory=list)  # of effort: each row's mean absolute error

    @property
    def means(self) -> Measures:
        return average(self.repeats)


def average(rows: Sequence[Measures]) -> Measures:
    """Each measure's mean over the rows that define it."""
    names = dict.fromkeys(name for row in rows for name in row)
    values = {name: [value for row in rows if (value := row.get(name)) is not None] for name in names}
    return {name: fmean(known) if known else None for name, known in values.items()}


def run(
    protocols: Sequence[Protocol], methods: Mapping[str, Method], repeats: int, seed: int = 0, jobs: int = -1
) -> list[Result]:
    """Every method meets the same folds. The answer does not depend on `jobs`."""
    pairs = [(protocol, name, method) for protocol in protocols for name, method in methods.items()]
    # A method that needs no labels has nothing random in it, so one repeat stands for all.
    shapes = [
        (
            1 if method.label_free else repeats,
            1 if method.label_free and protocol.fixed is None else protocol.count,
        )
        for protocol, _, method in pairs
    ]
    calls = (
        delayed(_fit_and_measure)(protocol.dataset, method, fold, seed + repeat)
        for (protocol, _, method), (rounds, _) in zip(pairs, shapes, strict=True)
        for repeat in range(rounds)
        for fold in _folds(protocol, method, seed + repeat)
    )
    total = sum(rounds * count for rounds, count in shapes)
    outcomes = iter(list(progress(Parallel(jobs, return_as="generator")(calls), total, "Fitting")))
    return [
        _gather(
            protocol.dataset,
            name,
            [list(islice(outcomes, count)) for _ in range(rounds)] * (repeats // rounds),
        )
        for (protocol, name, _), (rounds, count) in zip(pairs, shapes, strict=True)
    ]


def _folds(protocol: Protocol, method: Method, seed: int) -> Iterator[Fold]:
    """A method that needs no labels is fitted on the very rows that it judges."""
    if not method.label_free:
        yield from protocol.folds(seed)
    elif protocol.fixed is None:
        yield np.arange(len(protocol.dataset.y)), np.arange(len(protocol.dataset.y))
    else:
        yield from ((test, test) for _, test in protocol.fixed)


def _fit_and_measure(dataset: Dataset, method: Method, fold: Fold, seed: int) -> dict[str, Any]:
    train, test = fold
    seen, unseen = dataset.X[train], dataset.X[test]
    if np.isnan(dataset.X).any():
        imputer = SimpleImputer(strategy="median", keep_empty_features=True).fit(seen)
        seen, unseen = imputer.transform(seen), imputer.transform(unseen)
    estimator = method.build(seed, dataset.size_column)
    started = time.process_time()
    estimator.fit(seen, None if method.label_free else dataset.y[train])
    outcome: dict[str, Any] = {"seconds": time.process_time() - started}
    if dataset.effort:
        used = {
            "labels": getattr(estimator, "labelled_", train),
            "features": getattr(estimator, "columns_", seen[0]),
        }
        return (
            outcome
            | {"rows": test, "predicted": estimator.predict(unseen)}
            | {k: len(v) for k, v in used.items()}
        )
    defective = dataset.y[test]
    if split := getattr(estimator, "split_", None):
        scores, flagged = split.scores, split.margins > 0
        outcome["dbi"] = measures.davies_bouldin(signed_log(seen) if estimator.log else seen, split.clusters)
    else:
        scores = estimator.decision_function(unseen)
        flagged = scores > 0
        outcome["dbi"] = measures.davies_bouldin(seen, flagged) if method.label_free else None
    return outcome | measures.label_measures(defective, flagged) | {"auc": measures.auc(defective, scores)}


def _gather(dataset: Dataset, method: str, repeats: list[list[dict[str, Any]]]) -> Result:
    if not dataset.effort:
        return Result(dataset.name, method, [average(folds) for folds in repeats])
    summaries: list[Measures] = []
    errors = np.zeros(len(dataset.y))
    for folds in repeats:
        rows, predicted = (np.concatenate([fold[key] for fold in folds]) for key in ("rows", "predicted"))
        errors[rows] += abs(dataset.y[rows] - predicted) / len(repeats)
        typical = {
            key: float(np.median([fold[key] for fold in folds])) for key in ("labels", "features", "seconds")
        }
        summaries.append({**measures.effort_measures(dataset.y[rows], predicted), **typical})
    return Result(dataset.name, method, summaries, errors[np.sort(rows)].tolist())
