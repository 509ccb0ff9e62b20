"""What a cell's text means: a number as any spreadsheet writes it, a yes or no, or nothing."""

import re
from collections.abc import Iterable
from datetime import date

MISSING = {"", "?", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
_YES = "y yes t true 1 buggy bug defective defect faulty fault positive ja wahr oui vrai sí si verdadero"
_NO = (
    "n no f false 0 clean notbuggy nonbuggy nobug notdefective nondefective nonfaulty negative "
    "nein falsch non faux falso"
)
_ANSWERS = {**dict.fromkeys(_YES.split(), True), **dict.fromkeys(_NO.split(), False)}

_SPACES = str.maketrans({"−": "-", **dict.fromkeys(" \xa0\u202f\u2009'’")})
_GROUPED = r"[1-9]\d{{0,2}}(?:\{0}\d{{3}})+"
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|{_GROUPED.format(other)})(?:\{mark}\d*)?|\{mark}\d+)(?:[eE][-+]?\d+)?%?"
    )
    for mark, other in (".,", ",.")
}
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ].*)?")


def yes_or_no(cell: str) -> bool | None:
    return _ANSWERS.get(re.sub(r"(?<=[a-z])[\s_-]", "", cell.casefold()))


def number(cell: str, decimal_mark: str) -> float | None:
    text = cell.translate(_SPACES)
    if not _NUMBER[decimal_mark].fullmatch(text):
        return None
    text = text.replace("." if decimal_mark == "," else ",", "").replace(",", ".")
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that more of these cells can only be read with; None if, like 1,234, none tells."""
    lead = sum(
        (number(cell, ".") is not None) - (number(cell, ",") is not None)
        for cell in cells
        if "," in cell or "." in cell
    )
    return None if not lead else "." if lead > 0 else ","


def day_number(cell: str) -> int | None:
    """A date written year first. Any other order could be read in two ways."""
    found = _YEAR_FIRST.fullmatch(cell)
    try:
        return date(*map(int, found.groups())).toordinal() if found else None
    except ValueError:
        return None
