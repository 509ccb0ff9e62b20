"""The findings for an editor's unsaved text."""

from functools import cached_property, lru_cache

from sdp_hook.check.files import ChangedFile, trace_lines
from sdp_hook.check.judge import apply_policy, find_candidates
from sdp_hook.check.knowledge import Knowledge, full_knowledge
from sdp_hook.check.policy import Policy
from sdp_hook.check.result import Finding
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.forecast.model import FileForecast
from sdp_hook.git.patches import FileDiff
from sdp_hook.history.lines import pack_hunks
from sdp_hook.history.text_diff import text_hunks
from sdp_hook.metrics_extractors.measure import measure
from sdp_hook.metrics_extractors.results import Measurement, Unmeasurable

_FILES_KEPT = 32


class BufferChecker:
    """Lives as long as its forecaster, which is to say until HEAD, the labels or the settings change."""

    def __init__(self, forecaster: Forecaster) -> None:
        self.forecaster = forecaster
        self.policy = Policy(forecaster.workspace.config.check)
        self._committed = lru_cache(_FILES_KEPT)(self._read_committed)
        self._hunks = lru_cache(1)(text_hunks)  # the forecast and the findings are for the same text

    @cached_property
    def baseline(self) -> Knowledge:
        """What texts are judged against. Slow the first time for each model, so ask where that is fitted."""
        return full_knowledge(self.forecaster)

    def _read_committed(self, path: str, language: str) -> tuple[bytes | None, Measurement | None]:
        """Outside git, the saved file stands in for the committed one."""
        commit, workspace = self.forecaster.commit, self.forecaster.workspace
        text = workspace.read_file(path, commit) if commit or not workspace.repository else None
        try:
            return text, None if text is None else measure(text, language)
        except Unmeasurable:
            return text, None

    def _diff(self, path: str, text: bytes, language: str, old_path: str) -> FileDiff:
        old_text = self._committed(old_path, language)[0]
        hunks = self._hunks(old_text or b"", text)
        return FileDiff(None if old_text is None else old_path, path, "", "", hunks)

    def forecast(
        self, path: str, text: bytes, measurement: Measurement, moved_from: str = ""
    ) -> FileForecast:
        diff = self._diff(path, text, measurement.language, moved_from or path)
        return self.forecaster.forecast(path, measurement, pack_hunks(diff.hunks)[0], diff.old_path)

    def findings(
        self, path: str, text: bytes, measurement: Measurement, moved_from: str = ""
    ) -> list[Finding]:
        """What the text does to the committed file. One file is not yet a change, so lacks no companion."""
        before = self._committed(moved_from or path, measurement.language)[1]
        diff = self._diff(path, text, measurement.language, moved_from or path)
        files = [ChangedFile(diff, before, measurement, self.forecaster.history)]
        trace_lines(files)
        return apply_policy(find_candidates(files, self.baseline, None), self.policy, lambda _: text)[0]
