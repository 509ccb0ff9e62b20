"""Which file to ask about next, and when more answers would teach little."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.stats import rankdata

from sdp_hook.forecast.from_labels import folder_table, labelled_rows, source_table
from sdp_hook.forecast.model import FileForecast
from sdp_hook.models.arrays import Floats
from sdp_hook.models.few_labels import Questions, corrected

_FEWEST_OF_A_KIND = 5
_LATEST = 5
_STILL = 0.01  # one percentile


class Picker:
    def __init__(self, files: Sequence[FileForecast]) -> None:
        """`files` are forecast without labels."""
        files = sorted(files, key=lambda file: file.path)
        self.paths = [file.path for file in files]
        self._scores = np.array([file.score for file in files])
        self._table = source_table([file.features for file in files])
        self._folders = folder_table(self.paths)[1]
        self._questions = Questions(self._table, rankdata(self._scores) / len(files), self._folders)
        self._rows = {path: row for row, path in enumerate(self.paths)}

    def order(self, answered: Mapping[str, bool], passed: Sequence[str] = ()) -> Iterator[str]:
        """The files still worth asking about, supposing that each is answered in turn."""
        rows = [[self._rows[path] for path in paths if path in self._rows] for paths in (answered, passed)]
        return (self.paths[row] for row in self._questions.after(*rows))

    def _ranks(self, verdicts: Mapping[str, bool]) -> Floats:
        rows, defective = labelled_rows(self.paths, verdicts)
        scores = corrected(self._scores, self._table, self._folders, rows, defective).scores
        return np.asarray(rankdata(scores) / len(scores))

    def has_settled(self, verdicts: Mapping[str, bool], given: Sequence[str]) -> bool:
        """Whether the last few answers `given` hardly moved the average file, with both kinds well known."""
        defective = sum(verdicts.values())
        if len(given) < _LATEST or min(defective, len(verdicts) - defective) < _FEWEST_OF_A_KIND:
            return False
        earlier = {path: verdict for path, verdict in verdicts.items() if path not in given[-_LATEST:]}
        return bool(np.abs(self._ranks(verdicts) - self._ranks(earlier)).mean() < _STILL)
