"""What is usual in a repository. Worked out once for each model, so that no check reads the whole tree."""

from typing import NamedTuple

from sdp_hook.cache import code_version, fingerprint
from sdp_hook.check.function_risk import LOWEST_RISKY, function_risks
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.forecast.model import forecast
from sdp_hook.history.store import History
from sdp_hook.history.timeline import YEAR

_MARGIN = 1.5  # in expected fixes; a function's risk is at its highest just when it is being worked on
_EBB = 0.7
_TALK = 0.08  # the share of last year's commits that may have touched a function now called risky


class Baseline(NamedTuple):
    risky_from: float  # a function with at least this risk is risky
    risks: list[float]  # of recent changes, in rising order


def _risky_from(forecaster: Forecaster, history: History) -> float:
    from sdp_hook.forecast.snapshot import Snapshot

    timeline = history.timeline
    snapshot = Snapshot(history, timeline.anchor_time, timeline.anchor)
    model = forecaster.model
    functions = [
        function
        for evidence in snapshot.evidence(stops=True)
        for function in function_risks(forecast(model, evidence), LOWEST_RISKY)
        if function.is_risky
    ]
    first = timeline.last_before(timeline.anchor_time - YEAR)
    touching: set[int] = set()
    functions.sort(key=lambda function: -function.risk)
    for function in functions:
        touching.update(position for position in function.changes if position > first)
        if len(touching) > _TALK * (timeline.anchor - first):
            bar: float = 1 - (1 - function.risk) ** _MARGIN
            # The worst function stays risky however often it is touched, and as its risk ebbs between fits.
            second = functions[1].risk if functions[1:] else 0.0
            return min(bar, max(_EBB * functions[0].risk, second, LOWEST_RISKY))
    return LOWEST_RISKY


def _key(forecaster: Forecaster) -> str:
    return f"baseline {code_version('check')} {forecaster.model_key}"


def _latest_key(forecaster: Forecaster) -> str:
    return f"latest baseline {code_version('check')} {fingerprint(str(forecaster.workspace.root))}"


def _load(forecaster: Forecaster, key: str) -> Baseline | None:
    stored = forecaster.workspace.cache.get(key)
    return Baseline(*stored) if stored else None


def stored_baseline(forecaster: Forecaster) -> Baseline | None:
    return _load(forecaster, _key(forecaster))


def older_baseline(forecaster: Forecaster) -> Baseline | None:
    """The last one worked out here, for a caller that cannot wait."""
    return _load(forecaster, _latest_key(forecaster))


def baseline_of(forecaster: Forecaster, history: History) -> Baseline:
    """Fits the model too, if that is due."""
    if not (baseline := stored_baseline(forecaster)):
        from sdp_hook.check.past_risks import recent_risks

        baseline = Baseline(_risky_from(forecaster, history), recent_risks(history))
        forecaster.workspace.cache.put_many({_key(forecaster): baseline, _latest_key(forecaster): baseline})
    return baseline
