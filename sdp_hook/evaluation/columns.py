"""Turns a table's columns of text into numbers, or says which cell is in the way."""

import math
from collections.abc import Callable, Mapping
from itertools import chain, islice
from typing import NoReturn

import numpy as np

from sdp_hook.errors import UsageError
from sdp_hook.models.arrays import Floats
from sdp_hook.tables import cells
from sdp_hook.tables.sheet import Sheet

_RATINGS = {"vl": 1.0, "l": 2.0, "n": 3.0, "h": 4.0, "vh": 5.0, "xh": 6.0}  # COCOMO's scale
_LARGEST = 1e30  # trees work in single precision
_SAMPLE_ROWS = 2000


class Columns:
    def __init__(self, sheet: Sheet, source: str) -> None:
        self.sheet, self.source = sheet, source
        for row in sheet.rows:
            if len(row.cells) > len(sheet.header):
                raise UsageError(
                    f"{source}, line {row.line}: {len(row.cells)} cells for {len(sheet.header)} columns."
                )
        sample = chain.from_iterable(row.cells for row in islice(sheet.rows, _SAMPLE_ROWS))
        self._mark = cells.decimal_mark(set(sample))

    def name(self, column: int) -> str:
        return self.sheet.header[column] or f"column {column + 1}"

    def feature(self, column: int) -> Floats | None:
        """Numbers, yes and no, or ratings, with NaN for gaps. None for other text, or for nothing."""
        texts = self._texts(column)
        known = _present(texts)
        numbers = self._numbers(column, known)
        if numbers and sum(text in numbers for text in texts) * 2 >= sum(text in known for text in texts):
            return self._fill(column, numbers, "a number; correct it, empty the cell, or --drop the column")
        for read in (cells.yes_or_no, lambda text: _RATINGS.get(text.casefold())):
            if known and len(values := _readable(known, read)) == len(known):
                return self._fill(column, values, "")
        return None

    def answers_yes_or_no(self, column: int) -> bool:
        known = _present(self._texts(column))
        return len(_readable(known, cells.yes_or_no)) == len(known) > 1

    def defects(self, column: int) -> Floats:
        """Above 0 is defective."""
        known = _present(self._texts(column))
        values = {**self._numbers(column, known), **_readable(known, cells.yes_or_no)}
        return self._fill(column, values, "a label: write yes or no, true or false, or a count of defects")

    def efforts(self, column: int) -> Floats:
        numbers = self._numbers(column, _present(self._texts(column)))
        return self._fill(column, {text: n for text, n in numbers.items() if n > 0}, "an effort above 0")

    def days(self, column: int) -> Floats:
        read = _readable(set(self._texts(column)), cells.day_number)
        days = self._fill(column, read, "a date written year first, as 2024-07-31")
        if np.isnan(days).any():
            self._refuse(column, int(np.isnan(days).argmax()), "is not a date")
        return days

    def _texts(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.sheet.rows]

    def _numbers(self, column: int, texts: set[str]) -> dict[str, float]:
        mark = self._mark or cells.decimal_mark(texts)
        # Where commas part the cells, or none is in the column, a point is taken for a decimal point.
        if mark is None and self.sheet.separator != ",":
            for at, text in enumerate(self._texts(column)):
                if "," in text and cells.number(text, ",") is not None:
                    self._refuse(column, at, "could be a fraction or thousands; save without separators")
        return _readable(texts, lambda text: cells.number(text, mark or "."))

    def _fill(self, column: int, values: Mapping[str, float], expected: str) -> Floats:
        texts = self._texts(column)
        filled = np.array([values.get(text, math.nan) for text in texts])
        for at in np.flatnonzero(~(abs(filled) < _LARGEST)).tolist():
            if texts[at] in values:
                self._refuse(column, at, f"is beyond the limit of {_LARGEST:g}")
            if texts[at].casefold() not in cells.MISSING:
                self._refuse(column, at, f"is not {expected}")
        return filled

    def _refuse(self, column: int, at: int, problem: str) -> NoReturn:
        row = self.sheet.rows[at]
        where = f'{self.source}, line {row.line}, column "{self.name(column)}"'
        raise UsageError(f'{where}: "{row.cells[column][:40]}" {problem}.')


def _present(texts: list[str]) -> set[str]:
    return {text for text in set(texts) if text.casefold() not in cells.MISSING}


def _readable(texts: set[str], read: Callable[[str], float | None]) -> dict[str, float]:
    return {text: float(value) for text in texts if (value := read(text)) is not None}
