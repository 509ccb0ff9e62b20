"""Fits a model to a repository's own past: features at a cut-off, labelled by the fixes after it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple, Protocol

import numpy as np

from sdp_hook.errors import SdpError
from sdp_hook.forecast.model import CURVE_SHARES, Model, TrackRecord, forecast
from sdp_hook.forecast.prior import dot, load_prior, sigmoid
from sdp_hook.forecast.scoring import baselines, file_by_file, stop_by_stop
from sdp_hook.forecast.snapshot import Snapshot
from sdp_hook.forecast.unsupervised import spectral_model
from sdp_hook.history.store import History
from sdp_hook.history.timeline import DAY, YEAR
from sdp_hook.models.arrays import Flags, Floats
from sdp_hook.models.methods import METHODS
from sdp_hook.models.trees import Tree, tree_sum
from sdp_hook.phrases import count

ENOUGH_FIXES = 30
FIXES_TO_TELL = 10  # fewer say nothing of how good a forecast was
CUTOFFS = 2
# CIB takes a few small steps from the prior, and more only where a later year shows that they pay.
_ROUNDS = (5, 15, 40)
_STANDARD_ERRORS = 2.0
_MIN_WINDOW = 7 * DAY
_MAX_ROWS = 20_000


class Examples(Protocol):
    """What a learner needs of a lesson."""

    @property
    def rows(self) -> Floats: ...
    @property
    def fixed(self) -> Flags: ...
    @property
    def start(self) -> Floats: ...


class Lesson(NamedTuple):
    """The files at one cut-off, and which of them were fixed by the next."""

    snapshot: Snapshot
    until: int
    rows: Floats
    fixed: Flags
    start: Floats  # the prior's log-odds, levelled to this period so that only the order is left to learn
    fixes: int


def offset_for(scores: Floats, rate: float) -> float:
    """What to add to log-odds for their chances to average `rate`."""
    low, high = -60.0, 60.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if np.mean(0.5 + 0.5 * np.tanh((scores + middle) / 2)) < rate else (low, middle)
        )
    return low


def levelled_prior(rows: Floats, fixed: Flags) -> Floats:
    scores: Floats = rows @ load_prior().file
    return scores + offset_for(scores, (fixed.sum() + 0.5) / (len(fixed) + 1))


def _lesson(snapshot: Snapshot, until: int) -> Lesson:
    repairs = snapshot.repairs(until)
    rows = np.array(snapshot.rows)
    fixed = np.array([path in repairs for path in snapshot.files])
    start = levelled_prior(rows, fixed)
    return Lesson(
        snapshot, until, rows, fixed, start, len({at for found in repairs.values() for at in found})
    )


def _table(lessons: Sequence[Examples]) -> tuple[Floats, Flags]:
    """Features with the prior's log-odds as the last column, and labels."""
    rows = np.vstack([np.column_stack([lesson.rows, lesson.start]) for lesson in lessons])
    step = -(-len(rows) // _MAX_ROWS)
    return rows[::step], np.concatenate([lesson.fixed for lesson in lessons])[::step]


def can_teach(lessons: Sequence[Examples]) -> bool:
    return bool(lessons) and len(set(_table(lessons)[1])) == 2


def _boost(lessons: Sequence[Examples], rounds: int) -> Any:
    from sdp_hook.models.cib import FROM_PRIOR, CIBClassifier

    rows, fixed = _table(lessons)
    settings = {**FROM_PRIOR, "n_rounds": rounds, "offset_column": rows.shape[1] - 1}
    return CIBClassifier(**settings, random_state=0).fit(rows, fixed)


def _cib_trees(lessons: Sequence[Examples]) -> list[Tree]:
    newest, *older = lessons
    rounds = _ROUNDS[0]
    if can_teach(older):
        trial = _boost(older, _ROUNDS[-1])

        def losses(some: int) -> Floats:
            scores = newest.start + tree_sum(trial.export(some), newest.rows.T)
            scores += offset_for(scores, float(newest.fixed.mean()))
            return np.asarray(np.logaddexp(0, np.where(newest.fixed, -scores, scores)))

        for more in _ROUNDS[1:]:
            gain = losses(rounds) - losses(more)
            if gain.mean() > _STANDARD_ERRORS * gain.std() / len(gain) ** 0.5:
                rounds = more
    return list(_boost(lessons, rounds).export())


def learn(name: str, lessons: Sequence[Examples]) -> Model:
    if name == "cib":
        return Model(name, "", _cib_trees(lessons))
    rows, fixed = _table(lessons)
    trees = METHODS[name].build().fit(rows[:, :-1], fixed).export()
    # These vote and give no odds, so their votes are stretched to vary as much as the prior's odds do.
    spread = float(np.std(tree_sum(trees, rows.T))) or 1.0
    return Model(name, "", trees, tree_weight=float(rows[:, -1].std()) / spread, prior_weight=0.0)


def _levelled(model: Model, snapshot: Snapshot) -> Model:
    """Set the average risk to the share of files that a repository this busy goes on to fix."""
    prior = load_prior()
    rows = np.array(snapshot.rows or [[0.0] * len(prior.file)])
    scores = model.prior_weight * (rows @ prior.file) + model.tree_weight * tree_sum(model.trees, rows.T)
    rate = sigmoid(dot(prior.level, snapshot.level_row()))
    return model._replace(offset=offset_for(scores, rate), folders=snapshot.folders)


def _lack(lessons: Sequence[Lesson], fixes: int) -> str:
    if not lessons:
        return "too little past to learn from here"
    if fixes >= ENOUGH_FIXES:
        return "every file here was fixed"
    return f"only {count(fixes, 'recent fix')} to learn from here"


def _fit(name: str, lessons: Sequence[Lesson], snapshot: Snapshot) -> Model:
    fixes = sum(lesson.fixes for lesson in lessons)
    if name.startswith("spectral"):
        return spectral_model(name, "asked for", snapshot.features)
    if name == "prior":
        model = Model(name, "asked for; fitted on other repositories")
    elif name == "auto" and not (fixes >= ENOUGH_FIXES and can_teach(lessons)):
        model = Model("prior", f"fitted on other repositories: {_lack(lessons, fixes)}")
    elif can_teach(lessons):
        model = learn("cib" if name == "auto" else name, lessons)
        model = model._replace(why=f"trained on {count(fixes, 'fix')} in this repository", fixes=fixes)
    else:
        raise SdpError(
            f"--model {name} needs a past in which some files were fixed and some were not; try --model auto."
        )
    return _levelled(model, snapshot)


class Trainer:
    """Sees nothing after the timeline's anchor, so that ordinary commits leave the model as it is."""

    def __init__(self, history: History) -> None:
        self.history = history

    @cached_property
    def present(self) -> Snapshot:
        timeline = self.history.timeline
        return Snapshot(self.history, timeline.anchor_time, timeline.anchor)

    @cached_property
    def lessons(self) -> list[Lesson]:
        """Newest first. Each covers a year, or less in a repository too young for that."""
        timeline = self.history.timeline
        first = min(timeline.start, timeline.tip)
        window = min(YEAR, (timeline.anchor_time - timeline.times[first]) // (CUTOFFS + 1))
        if window < _MIN_WINDOW or self.history.is_partial:
            return []
        ends = [timeline.anchor_time - back * window for back in range(CUTOFFS)]
        snapshots = [(Snapshot(self.history, end - window), end) for end in ends]
        return [_lesson(snapshot, end) for snapshot, end in snapshots if snapshot.files]

    def fit(self, name: str) -> Model:
        fixes = sum(commit.is_fix for commit in self.history.load_all())
        with ThreadPoolExecutor(1) as background:
            if name != "prior" and fixes >= ENOUGH_FIXES:
                # scikit-learn takes over a second to import, which can pass while the workers measure.
                background.submit(import_module, "sdp_hook.models.cib")
            lessons, present = self.lessons, self.present
        return _fit(name, lessons, present)

    def track_record(self, name: str) -> TrackRecord | None:
        """Repeat the whole fit as of the newest cut-off, and see how that forecast fared."""
        if not self.lessons or self.lessons[0].fixes < FIXES_TO_TELL:
            return None
        test, *older = self.lessons
        if not (can_teach(older) or name.startswith("spectral")):
            if name not in ("auto", "prior", "cib"):
                return None
            name = "prior"  # which is what CIB starts from
        model = _fit(name, older, test.snapshot)
        files = [forecast(model, evidence) for evidence in test.snapshot.evidence(stops=True)]
        outcome, cutoff = test.snapshot.outcome(test.until), test.snapshot.cutoff
        readings = {"sdp": stop_by_stop(files, outcome)}
        for baseline, score in baselines(self.history.timeline, cutoff).items():
            readings[baseline] = file_by_file(files, outcome, score)
        curves = {order: reading.found(CURVE_SHARES).round(4).tolist() for order, reading in readings.items()}
        return TrackRecord(cutoff, test.until, outcome.fixes, curves)
