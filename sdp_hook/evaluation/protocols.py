"""Which rows train and which rows test."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from sdp_hook.errors import UsageError
from sdp_hook.evaluation.datasets import Dataset
from sdp_hook.models.arrays import Indices
from sdp_hook.tables.sheet import name_key

Fold = tuple[Indices, Indices]

_LEAVE_ONE_OUT_ROWS = 500
_LABEL_DAYS = 360  # a row's label looks about a year past its cut-off
_FEWEST_EFFORT_ROWS = 3


@dataclass(frozen=True)
class Protocol:
    dataset: Dataset
    description: str
    count: int
    fixed: list[Fold] | None = None  # None draws `count` folds afresh in each repeat

    def folds(self, seed: int) -> list[Fold]:
        if self.fixed is not None:
            return self.fixed
        kind = KFold if self.dataset.effort else StratifiedKFold
        return list(kind(self.count, shuffle=True, random_state=seed).split(self.dataset.X, self.dataset.y))


def within(dataset: Dataset, folds: int) -> Protocol:
    """Cross-validation of the kind that suits the table."""
    rows, where = len(dataset.y), f'{dataset.path}, column "{dataset.label}"'
    if dataset.effort:
        if rows < _FEWEST_EFFORT_ROWS:
            raise UsageError(f"{where}: too few rows ({rows}); at least {_FEWEST_EFFORT_ROWS} are needed.")
        if rows > max(_LEAVE_ONE_OUT_ROWS, folds):
            return Protocol(dataset, f"{folds} folds", folds)
        return Protocol(dataset, "leave-one-out", rows, list(KFold(rows).split(dataset.X)))
    if in_time := _in_time_order(dataset)[-folds:]:
        return Protocol(dataset, "later cut-offs from earlier ones", len(in_time), in_time)
    fewest, kind = min((int(dataset.y.sum()), "defective"), (rows - int(dataset.y.sum()), "clean"))
    if fewest < folds:
        remedy = f"use --folds {fewest} or add rows" if fewest > 1 else "add rows"
        raise UsageError(f"{where}: too few {kind} rows ({fewest}) for {folds} folds; {remedy}.")
    return Protocol(dataset, f"{folds} stratified folds", folds)


def _in_time_order(dataset: Dataset) -> list[Fold]:
    """Test on each cut-off, having trained only on rows whose labels were known by then."""
    days = dataset.days
    if days is None or np.ptp(days) == 0:
        return []
    pairs = [
        (np.flatnonzero(days <= day - _LABEL_DAYS), np.flatnonzero(days == day)) for day in np.unique(days)
    ]
    folds: list[Fold] = [pair for pair in pairs if all(len(np.unique(dataset.y[rows])) == 2 for rows in pair)]
    if not folds:
        raise UsageError(
            f"{dataset.path} has no two cut-offs a year apart with both classes in each; "
            "--drop cutoff uses random folds, which flatter every method."
        )
    return folds


def _column_keys(names: list[str]) -> list[tuple[str, int]]:
    """Names that differ only in case, as Halstead's n and N do, are told apart by their order."""
    keys = [name_key(name) for name in names]
    return [(key, keys[:at].count(key)) for at, key in enumerate(keys)]


def across(training: list[Dataset], test: Dataset) -> Protocol:
    """Train on some tables and test on another, by the columns that all of them have."""
    tables = [*training, test]
    keys = [_column_keys(table.features) for table in tables]
    common = [key for key in keys[-1] if all(key in own for own in keys)]
    sources = ", ".join(str(table.path) for table in training)
    if not common:
        raise UsageError(f"{sources} and {test.path} have no column of numbers in common.")
    if any(table.path.samefile(test.path) for table in training):
        raise UsageError(f"{test.path} is given to both --train and --test.")
    unshared = {
        name
        for table, own in zip(tables, keys, strict=True)
        for name, key in zip(table.features, own, strict=True)
        if key not in common
    }
    size = None if test.size_column is None else keys[-1][test.size_column]
    parts = [table.X[:, [own.index(key) for key in common]] for table, own in zip(tables, keys, strict=True)]
    joined = replace(
        test,
        features=[test.features[keys[-1].index(key)] for key in common],
        X=np.vstack(parts),
        y=np.concatenate([table.y for table in tables]),
        size_column=common.index(size) if size in common else None,
        notes=list(test.notes),
    )
    if unshared:
        joined.notes.append(f"ignored as not in every table: {', '.join(sorted(unshared))}")
    seen = {row.tobytes() for part in parts[:-1] for row in part}
    if (repeated := sum(row.tobytes() in seen for row in parts[-1])) * 2 > len(test.y):
        joined.notes.append(f"{repeated:,} of its {len(test.y):,} rows are also training rows")
    train, held_out = np.split(np.arange(len(joined.y)), [len(joined.y) - len(test.y)])
    return Protocol(
        joined, f"trained on {', '.join(table.name for table in training)}", 1, [(train, held_out)]
    )
