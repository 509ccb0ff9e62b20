"""The state of a run of questions. Each answer is on disk before the next question is chosen."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from sdp_hook.asking.desk import Desk
from sdp_hook.asking.picking import Picker
from sdp_hook.cache import fingerprint
from sdp_hook.forecast.model import FileForecast
from sdp_hook.forecast.whole_tree import forecast_tree
from sdp_hook.labels.standing import STALE
from sdp_hook.labels.store import Label
from sdp_hook.selection import is_under
from sdp_hook.survey import explain_nothing


class _Step(NamedTuple):
    path: str
    is_answer: bool  # or a skip
    replaced: Label | None = None


class Interview:
    def __init__(self, desk: Desk, target: str) -> None:
        """Ask about the files under `target`."""
        self.desk, self.forecaster = desk, desk.forecaster()
        self.everything, skipped = forecast_tree(self.forecaster.unlabelled)
        self.files = {file.path: file for file in self.everything if is_under(file.path, target)}
        if not self.files:
            raise explain_nothing(desk.tree, target, skipped)
        self.verdicts = dict(self.forecaster.verdicts)
        self.stale = {one.path: one.label for one in self.forecaster.standings if one.state == STALE}
        self._picker = Picker(list(self.files.values()))
        self._steps: list[_Step] = []
        self._again: list[str] = []
        # One person's "I don't know" is not the team's data, so skips are only cached.
        self._skips_key = f"skipped questions {fingerprint(str(desk.workspace.root))}"
        self._skipped_before: list[str] = desk.workspace.cache.get(self._skips_key) or []

    @property
    def answers(self) -> list[str]:
        return [step.path for step in self._steps if step.is_answer]

    @property
    def _skipped(self) -> list[str]:
        return [step.path for step in self._steps if not step.is_answer]

    def _order(self) -> Iterator[str]:
        """Rewritten files first, and last those that an earlier run skipped."""
        stale = [path for path in self.stale if path not in self._skipped_before]
        picks = self._picker.order(self.verdicts, [*self._skipped_before, *self._skipped])
        seen = {*self.verdicts, *self._skipped}
        for path in chain(self._again, stale, picks, self._skipped_before):
            if path in self.files and path not in seen:
                seen.add(path)
                yield path

    def upcoming(self, most: int) -> list[FileForecast]:
        return [self.files[path] for path in islice(self._order(), most)]

    def answer(self, path: str, defective: bool) -> None:
        self._steps.append(_Step(path, True, self.desk.record({path: defective}).get(path)))
        self.verdicts[path] = defective

    def skip(self, path: str) -> None:
        self._steps.append(_Step(path, False))
        self._keep_skips()

    def undo(self) -> str | None:
        """Take back this run's last answer or skip, and ask that again."""
        if not self._steps:
            return None
        path, is_answer, replaced = self._steps.pop()
        if is_answer:
            self.desk.restore(path, replaced)
            del self.verdicts[path]
        self._keep_skips()
        self._again.insert(0, path)
        return path

    def _keep_skips(self) -> None:
        earlier = [path for path in self._skipped_before if path not in self._skipped]
        self.desk.workspace.cache.put(self._skips_key, earlier + self._skipped)

    def has_settled(self) -> bool:
        waiting = (self.stale.keys() & self.files) - {*self.verdicts, *self._skipped}
        return not waiting and self._picker.has_settled(self.verdicts, self.answers)
