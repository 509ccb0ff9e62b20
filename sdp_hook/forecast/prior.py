"""What sdp knows before it has seen a repository: coefficients fitted on others by training/fit_prior.py."""

import json
import os
from collections.abc import Sequence
from functools import cache
from math import exp
from operator import mul
from pathlib import Path
from typing import NamedTuple

from sdp_hook.errors import UsageError
from sdp_hook.forecast.features import Features
from sdp_hook.forecast.heat import STOP_FEATURES

SHIPPED = Path(__file__).with_name("prior.json")
LEVEL_FEATURES = ("constant", "fixed_last_year", "fixed_lately", "years_known")


class Prior(NamedTuple):
    file: list[float]  # Features -> the log-odds of a fix, up to a constant
    stop: list[float]  # STOP_FEATURES -> the log of a stop's share of the fixes, up to a constant
    stop_file: list[float]  # Features -> what its file adds to that
    level: list[float]  # LEVEL_FEATURES -> the log-odds that the average file is fixed
    spread: float  # below 1, because one fix often touches several stops of a file


NAMES = {
    "file": Features._fields,
    "stop": STOP_FEATURES,
    "stop_file": Features._fields,
    "level": LEVEL_FEATURES,
}


def dot(weights: Sequence[float], row: Sequence[float]) -> float:
    return float(sum(map(mul, weights, row)))


def sigmoid(log_odds: float) -> float:
    return 1 / (1 + exp(min(-log_odds, 700)))


@cache
def load_prior() -> Prior:
    """The shipped prior, or the one that SDP_PRIOR names."""
    file = Path(os.environ.get("SDP_PRIOR") or SHIPPED)
    try:
        stored = json.loads(file.read_bytes())
        weights = {
            part: [float(stored[part].get(name, 0)) for name in names] for part, names in NAMES.items()
        }
        return Prior(**weights, spread=float(stored["spread"]))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"{file} is not a prior written by training/fit_prior.py: {error!r}.") from None
