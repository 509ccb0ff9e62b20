"""The metrics that follow from the counted ones."""

from math import log2

from radon.complexity import cc_rank
from radon.metrics import mi_compute, mi_rank

from sdp_hook.metrics_extractors.results import Metrics

_STROUD_NUMBER = 18  # Halstead's mental discriminations a second
_VOLUME_PER_BUG = 3000


def describe(metrics: Metrics) -> dict[str, int | float | str]:
    loc, comments, blanks, cyclomatic, nesting, parameters, n1, n2, operators, operands = metrics
    length = operators + operands
    vocabulary = n1 + n2
    volume = length * log2(vocabulary) if vocabulary else 0.0
    difficulty = n1 * operands / (2 * n2) if n2 else 0.0
    effort = difficulty * volume
    # Past 100% the sine in radon's formula would turn more comments into a penalty.
    maintainability = mi_compute(volume, cyclomatic, loc, min(100, 100 * comments / loc) if loc else 0)
    return {
        "loc": loc,
        "comment_lines": comments,
        "blank_lines": blanks,
        "cyclomatic": cyclomatic,
        "grade": cc_rank(cyclomatic),
        "nesting": nesting,
        "parameters": parameters,
        "distinct_operators": n1,
        "distinct_operands": n2,
        "operators": operators,
        "operands": operands,
        "length": length,
        "vocabulary": vocabulary,
        "volume": round(volume * 10) / 10,  # several times quicker than round(volume, 1)
        "difficulty": round(difficulty * 10) / 10,
        "effort": round(effort),
        "time": round(effort / _STROUD_NUMBER),
        "bugs": round(volume / _VOLUME_PER_BUG * 1000) / 1000,
        "maintainability": round(maintainability * 10) / 10,
        "maintainability_grade": mi_rank(maintainability),
    }
