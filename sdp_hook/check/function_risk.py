"""The risk of whole functions, from that of a file's stops."""

from typing import NamedTuple

from sdp_hook.forecast.model import FileForecast, StopForecast

LOWEST_RISKY = 0.1
FEWEST_FIXES = 2
_RISKY_IN_A_LABELLED_FILE = 3


class FunctionRisk(NamedTuple):
    name: str  # qualified
    start: int
    end: int
    cyclomatic: int
    risk: float
    changes: list[int]  # positions of the commits that touched it, newest first
    fixes: list[int]
    is_risky: bool
    is_labelled: bool  # risky because it is among the riskiest in a file that is marked as defect-prone


def function_risks(file: FileForecast, risky_from: float, is_labelled: bool = False) -> list[FunctionRisk]:
    """Each function with a stop, in file order. Short neighbours that share a stop share its past."""
    stops_of: dict[tuple[str, int, int, int], list[StopForecast]] = {}
    for stop in file.stops:
        for name, start, end, cyclomatic in stop.functions:
            stops_of.setdefault((name, start, end, cyclomatic), []).append(stop)
    shares = {function: sum(stop.share for stop in stops) for function, stops in stops_of.items()}
    by_risk = sorted(shares, key=lambda function: (-shares[function], -function[3])) if is_labelled else []
    found = []
    for function, stops in stops_of.items():
        risk = file.risk_of(shares[function])
        changes = sorted({position for stop in stops for position in stop.changes}, reverse=True)
        fixes = sorted({position for stop in stops for position in stop.fixes}, reverse=True)
        by_past = risk >= risky_from and len(fixes) >= FEWEST_FIXES
        by_label = not by_past and function in by_risk[:_RISKY_IN_A_LABELLED_FILE]
        found.append(FunctionRisk(*function, risk, changes, fixes, by_past or by_label, by_label))
    return found
