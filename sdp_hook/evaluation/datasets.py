"""Loads a table as features and labels, noting whatever it leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdp_hook.errors import UsageError
from sdp_hook.evaluation.columns import Columns
from sdp_hook.evaluation.measures import auc
from sdp_hook.models.arrays import Flags, Floats
from sdp_hook.tables.arff import is_arff, parse_arff
from sdp_hook.tables.sheet import Sheet, name_key, parse_sheet, read_text

# In order of preference. A column with one of these names is never a feature: it would give the label away.
DEFECT_NAMES = (
    *("defective", "is_defective", "buggy", "is_buggy", "real_bug", "defects", "defect", "bug", "bugs"),
    *("faulty", "faults", "num_defects", "num_bugs", "defect_count", "bug_count", "real_bug_count"),
    *("heu_bug", "heu_bug_count", "contains_bug", "error_count", "error_density", "label"),
)
EFFORT_NAMES = ("effort", "act_effort", "actual_effort", "effort_mm", "actual", "mm", "dev_eff_hrs")
_VAGUE_LABELS = ("class", "target", "problems", "y")  # labels only if they say yes or no
# Numbers that only name a row. Columns of text are ignored whatever they are called.
_IDENTIFIERS = ("", "id", "name", "module", "project", "version", "num", "index", "record_number")
_SIZE_NAMES = (
    "loc_total",
    "loc",
    "sloc",
    "nloc",
    "lines_of_code",
    "count_line_code",
    "lines",
    "kloc",
    "size",
)
_TOTALS = ("total", "totals", "grandtotal", "sum", "mean", "average")
_DATE_NAME = "cutoff"
MAX_COLUMNS = 2000


@dataclass(frozen=True)
class Choices:
    """The columns that the user named."""

    label: str | None = None
    drop: Sequence[str] = ()
    size: str | None = None
    effort: bool = False


@dataclass
class Dataset:
    name: str
    path: Path
    features: list[str]
    X: Floats  # NaN where a value is missing
    y: NDArray[Any]  # whether each row is defective, or its effort
    label: str
    size_column: int | None = None
    days: Floats | None = None  # each row's cut-off, if the table has them
    header: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def effort(self) -> bool:
        return bool(self.y.dtype != bool)


def load(path: Path, choices: Choices) -> Dataset:
    sheet = _read(path, choices)
    totals = _remove_totals(sheet)
    columns = Columns(sheet, str(path))
    dropped = set(sheet.columns(*choices.drop))
    label = _label_column(columns, choices, dropped)
    effort = choices.effort or label in sheet.columns(*EFFORT_NAMES)
    outcome = columns.efforts(label) if effort else columns.defects(label)
    dated = [column for column in sheet.columns(_DATE_NAME) if column not in dropped]
    left_out: dict[str, list[int]] = {"other labels": [], "names, text or empty": []}
    other_labels, identifiers = (
        sheet.columns(*(EFFORT_NAMES if effort else DEFECT_NAMES)),
        sheet.columns(*_IDENTIFIERS),
    )
    features = {}
    for column in sorted(set(range(len(sheet.header))) - dropped - {label, *dated}):
        if column in other_labels:
            left_out["other labels"].append(column)
        elif column in identifiers or (values := columns.feature(column)) is None:
            left_out["names, text or empty"].append(column)
        else:
            features[column] = values
    if not features:
        raise UsageError(f'{path} has no column of numbers to predict "{columns.name(label)}" from.')
    labelled = ~np.isnan(outcome)
    sizes = [
        column
        for column in sheet.columns(*([choices.size] if choices.size else _SIZE_NAMES))
        if column in features
    ]
    if choices.size and not sizes:
        raise UsageError(f'{path} has no column of numbers named "{choices.size}" for --size.')
    dataset = Dataset(
        name=path.stem,
        path=path,
        features=[columns.name(column) for column in features],
        X=np.column_stack(list(features.values()))[labelled],
        y=(outcome if effort else outcome > 0)[labelled],
        label=columns.name(label),
        size_column=list(features).index(sizes[0]) if sizes else None,
        days=columns.days(dated[0])[labelled] if dated else None,
        header=sheet.header,
    )
    _check_labels(dataset)
    dataset.notes += [
        f"ignored as {why}: {', '.join(map(columns.name, group))}" for why, group in left_out.items() if group
    ]
    if effort and not (choices.effort or choices.label):
        dataset.notes.append(f'found no defect label, so predicting the effort in "{dataset.label}"')
    dataset.notes += [f"skipped the totals on line {line}" for line in totals]
    dataset.notes += _remarks(dataset, sheet, labelled)
    return dataset


def _read(path: Path, choices: Choices) -> Sheet:
    text, source = read_text(path), str(path)
    hints = [choices.label] if choices.label else [*DEFECT_NAMES, *EFFORT_NAMES, *_VAGUE_LABELS]
    sheet = parse_arff(text, source) if is_arff(text) else parse_sheet(text, source, hints)
    if not sheet.rows:
        raise UsageError(f"{path} has no rows under its column names.")
    if len(sheet.header) > MAX_COLUMNS:
        raise UsageError(f"{path} has {len(sheet.header):,} columns; the limit is {MAX_COLUMNS:,}.")
    return sheet


def _remove_totals(sheet: Sheet) -> list[int]:
    """Take off the closing rows that sum up the rest, and return their lines."""
    lines = []
    while len(sheet.rows) > 1 and name_key(next(filter(None, sheet.rows[-1].cells))) in _TOTALS:
        lines.append(sheet.rows.pop().line)
    return lines


def _label_column(columns: Columns, choices: Choices, dropped: set[int]) -> int:
    sheet, last = columns.sheet, len(columns.sheet.header) - 1
    if choices.label:
        found = sheet.columns(choices.label)
    else:
        defects = [
            *sheet.columns(*DEFECT_NAMES),
            *filter(columns.answers_yes_or_no, sheet.columns(*_VAGUE_LABELS)),
        ]
        # Effort comes last, since in a table of defects it is Halstead's.
        found = ([] if choices.effort else defects) + sheet.columns(*EFFORT_NAMES)
        found = [column for column in found if column not in dropped]
    if not found:
        wanted = f'column named "{choices.label}"' if choices.label else "label column that sdp knows by name"
        example = f'its last column is "{columns.name(last)[:40]}"'
        raise UsageError(f"{columns.source} has no {wanted}; name one with --label ({example}).")
    if len(sheet.columns(sheet.header[found[0]])) > 1:
        raise UsageError(f'{columns.source} has two columns named "{columns.name(found[0])}"; rename one.')
    return found[0]


def _check_labels(dataset: Dataset) -> None:
    where = f'{dataset.path}, column "{dataset.label}"'
    if not len(dataset.y):
        raise UsageError(f"{where}: no row has a label.")
    if not dataset.effort and len(np.unique(dataset.y)) < 2:
        kind = "defective" if dataset.y[0] else "clean"
        hint = ", or --effort if these are amounts of work" if dataset.y[0] else ""
        raise UsageError(f"{where}: every row is {kind}; both classes are needed{hint}.")


def _remarks(dataset: Dataset, sheet: Sheet, labelled: Flags) -> list[str]:
    remarks = []
    if sheet.titles:
        remarks.append(f"skipped what stands above the header, up to line {sheet.titles[-1].line}")
    if not labelled.all():
        first = sheet.rows[int(labelled.argmin())].line
        remarks.append(f"rows skipped for lack of a label: {(~labelled).sum():,}, the first on line {first}")
    if gaps := int(np.isnan(dataset.X).sum()):
        remarks.append(f"missing values filled with the training rows' median: {gaps:,}")
    if not dataset.effort:
        remarks += [
            f'"{name}" alone gives the label away; consider --drop'
            for name, values in zip(dataset.features, dataset.X.T, strict=True)
            if auc(dataset.y, values) in (0, 1)
        ]
    return remarks


def load_all(paths: Sequence[Path], choices: Choices) -> list[Dataset]:
    """Load tables, or folders of them, under names that differ."""
    files = list(
        dict.fromkeys(file for path in paths for file in (_tables_in(path) if path.is_dir() else [path]))
    )
    datasets = [load(file, choices) for file in files]
    stems = [dataset.name for dataset in datasets]
    for dataset in datasets:
        if stems.count(dataset.name) > 1:
            dataset.name = dataset.path.as_posix()
        if dataset.effort != datasets[0].effort:
            raise UsageError(f"{files[0]} and {dataset.path} mix effort with defects; evaluate them apart.")
    known = {name_key(name) for dataset in datasets for name in dataset.header}
    for name in choices.drop:
        if name_key(name) not in known:
            raise UsageError(f'--drop: there is no column named "{name}" in {", ".join(map(str, paths))}.')
    return datasets


def _tables_in(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.iterdir() if file.suffix.lower() in (".arff", ".csv", ".tsv"))
    if not files:
        raise UsageError(f"{folder} holds no .arff, .csv or .tsv file.")
    return files
