"""The files of a change that `sdp scan` flags."""

from collections.abc import Collection

from sdp_hook.check.result import FlaggedFile
from sdp_hook.forecast.forecaster import Forecaster
from sdp_hook.forecast.scan import scan


def flagged_among(forecaster: Forecaster, paths: Collection[str]) -> tuple[FlaggedFile, ...]:
    """As of the commit that the change builds on. Unlike the rules, this looks at the whole tree."""
    if not forecaster.tree.blobs:
        return ()
    found = scan(forecaster.workspace, revision=forecaster.commit)
    return tuple(
        FlaggedFile(file.path, file.risk, found.explainer.reasons(file))
        for file in found.files
        if file.path in found.flagged and file.path in paths
    )
