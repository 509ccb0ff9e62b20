"""One run of `sdp evaluate`, from what was asked to what was found."""

from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from sdp_hook.console import warn
from sdp_hook.errors import UsageError
from sdp_hook.evaluation import trials
from sdp_hook.evaluation.comparisons import Comparison, compare
from sdp_hook.evaluation.datasets import Choices, load_all
from sdp_hook.evaluation.measures import EFFORT_TITLES, TITLES
from sdp_hook.evaluation.protocols import Protocol, across, within
from sdp_hook.models.methods import EFFORT_METHODS, METHODS, Method

_DEFAULT_METHODS = ("cib", "csbst", "spectral", "quick", "forest", "logistic", "size")
_DEFAULT_MEASURES = ("f1", "mcc", "auc", "recall", "false_alarm")


@dataclass(frozen=True)
class Plan:
    tables: list[Path]
    train: list[Path]
    test: list[Path]
    choices: Choices
    methods: list[str]
    against: str | None
    measures: list[str]
    repeats: int
    folds: int
    seed: int
    jobs: int


@dataclass(frozen=True)
class Study:
    plan: Plan
    protocols: list[Protocol]
    methods: dict[str, Method]
    against: str
    titles: dict[str, str]  # of every measure
    shown: list[str]
    tested: list[str]
    results: list[trials.Result]
    comparisons: list[Comparison]

    def means(self, method: str) -> trials.Measures:
        """Over the tables, each counting once."""
        return trials.average([result.means for result in self.results if result.method == method])


def evaluate(plan: Plan) -> Study:
    protocols = _protocols(plan)
    effort = protocols[0].dataset.effort
    methods = _methods(plan, protocols, EFFORT_METHODS if effort else METHODS)
    against = plan.against.lower() if plan.against else list(methods)[-1]
    titles = EFFORT_TITLES if effort else TITLES
    asked = list(dict.fromkeys(_known(name, titles, "measure") for name in plan.measures))
    shown = asked or list(titles if effort else _DEFAULT_MEASURES)
    tested = asked or (["mar"] if effort else shown[:3])
    results = trials.run(protocols, methods, plan.repeats, plan.seed, plan.jobs or -1)
    return Study(
        plan, protocols, methods, against, titles, shown, tested, results, compare(results, against, tested)
    )


def _protocols(plan: Plan) -> list[Protocol]:
    if bool(plan.train) != bool(plan.test) or bool(plan.tables) == bool(plan.train):
        raise UsageError("give either tables to cross-validate, or both --train and --test.")
    datasets = load_all([*plan.tables, *plan.train, *plan.test], plan.choices)
    if plan.tables:
        protocols, training = [within(dataset, plan.folds) for dataset in datasets], []
    else:
        training, testing = (
            [dataset for dataset in datasets if dataset.path in paths or dataset.path.parent in paths]
            for paths in (plan.train, plan.test)
        )
        protocols = [across(training, dataset) for dataset in testing]
    for dataset in (*training, *(protocol.dataset for protocol in protocols)):
        for note in dataset.notes:
            warn(f"{dataset.name}: {note}.")
    return protocols


def _methods(plan: Plan, protocols: list[Protocol], available: dict[str, Method]) -> dict[str, Method]:
    asked = [*(name for name in plan.methods if name != "all"), *filter(None, [plan.against])]
    named = [_known(name, available, "method") for name in asked]
    if "all" in plan.methods or (not plan.methods and available is EFFORT_METHODS):
        named_or_implied = [*available, *named]
    else:
        named_or_implied = named if plan.methods else [*_DEFAULT_METHODS, *named]
    methods = {name: available[name] for name in named_or_implied}
    sizeless = [protocol.dataset.path for protocol in protocols if protocol.dataset.size_column is None]
    for name in [name for name, method in methods.items() if method.needs_size and sizeless]:
        problem = f"{sizeless[0]} has no size column that sdp knows by name; give --size COLUMN"
        if name in named:
            raise UsageError(f"{problem}.")
        warn(f"{problem} to include the method {name}.")
        del methods[name]
    return methods


def _known(name: str, choices: Collection[str], kind: str) -> str:
    if name.lower() not in choices:
        close = get_close_matches(name.lower(), choices)
        remedy = f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}."
        raise UsageError(f'there is no {kind} "{name}" for this kind of table; {remedy}')
    return name.lower()
