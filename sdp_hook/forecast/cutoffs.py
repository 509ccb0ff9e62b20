"""Points in a repository's past, each with the history known then and the history that followed."""

from typing import NamedTuple

from sdp_hook.errors import SdpError
from sdp_hook.forecast.forecaster import usable_history
from sdp_hook.forecast.snapshot import Snapshot
from sdp_hook.git.log import first_parents
from sdp_hook.history.store import History
from sdp_hook.history.timeline import YEAR, Timeline, lay_grid
from sdp_hook.workspace import Workspace


class Period(NamedTuple):
    workspace: Workspace
    whole: Timeline  # read to its root
    cutoff: int
    until: int

    @property
    def position(self) -> int:
        return self.whole.last_before(self.cutoff)

    def snapshot(self) -> Snapshot:
        shas, dates = self.whole.shas[: self.position + 1], self.whole.dates[: self.position + 1]
        return Snapshot(History(self.workspace, shas[-1], lay_grid(shas, dates)), self.cutoff, self.position)

    def later(self) -> History:
        end = self.whole.last_before(self.until) + 1
        timeline = self.whole._replace(
            shas=self.whole.shas[:end], times=self.whole.times[:end], start=self.position
        )
        history = History(self.workspace, timeline.shas[-1], timeline)
        history.load_all()
        return history


def whole_timeline(workspace: Workspace, revision: str | None = None) -> Timeline:
    repository = workspace.require_repository()
    commit = repository.resolve(revision) if revision else repository.find_commit("HEAD")
    history, lacks = usable_history(workspace, commit)
    if history is None or commit is None:
        raise SdpError(f"There is no past to look back on: {lacks}.")
    if history.is_partial:
        raise SdpError(
            "This clone lacks old file contents; looking back needs a clone made without --filter."
        )
    return lay_grid(*first_parents(repository, commit))


def past_periods(workspace: Workspace, revision: str | None, most: int) -> list[Period]:
    """The last years, oldest first; or thirds of its life, for a repository too young for that."""
    whole = whole_timeline(workspace, revision)
    end, age = whole.now + 1, whole.now - whole.times[0]
    window = YEAR if age > 1.5 * YEAR else age // 3
    starts = [end - back * window for back in range(most, 0, -1) if window and (back + 0.4) * window < age]
    return [Period(workspace, whole, start, start + window) for start in starts]
