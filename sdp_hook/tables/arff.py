"""Reads Weka's ARFF format as text cells, so that it is checked and reported on as any other table is."""

import re

from sdp_hook.errors import UsageError
from sdp_hook.tables.sheet import Row, Sheet

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|,|[^\s,%]+")
_DECLARATION = re.compile(r"(?:^|\r)[ \t]*@attribute\s", re.IGNORECASE | re.MULTILINE)


def is_arff(text: str) -> bool:
    return bool(_DECLARATION.search(text))


def parse_arff(text: str, source: str) -> Sheet:
    header: list[str] = []
    rows: list[Row] | None = None
    for number, line in enumerate(map(str.strip, re.split(r"\r\n|\r|\n", text)), 1):
        if rows is None:
            if declared := _ATTRIBUTE.match(line):
                header.append(_unquote(declared[1]))
            elif line.lower().startswith("@data"):
                rows = []
            elif len(header) > 1 and not line.startswith("@") and len(_cells(line)) == len(header):
                raise UsageError(f"{source}, line {number}: a row stands above the @data line.")
        elif line.startswith("{"):
            raise UsageError(f"{source}, line {number}: sparse ARFF is not read; save it as dense ARFF.")
        elif any(cells := _cells(line)):
            if len(cells) != len(header):
                raise UsageError(
                    f"{source}, line {number}: {len(cells)} values for {len(header)} attributes."
                )
            rows.append(Row(number, cells))
    if rows is None:
        raise UsageError(f"{source} has no @data line.")
    return Sheet(header, rows, [], ",")


def _cells(line: str) -> list[str]:
    """Commas or spaces part the values, and % starts a comment."""
    cells, previous = [], ","
    for token in _TOKEN.findall(line):
        if token.startswith("%"):
            break
        if token != ",":
            cells.append(_unquote(token))
        elif previous == ",":
            cells.append("")
        previous = token
    return cells


def _unquote(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]).strip() if token[0] in "'\"" else token
