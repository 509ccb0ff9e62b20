"""A scan as one page that needs no network."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from sdp_hook import __version__
from sdp_hook.console import printable
from sdp_hook.forecast.scan import Scan
from sdp_hook.history.timeline import date_text
from sdp_hook.reports import scan_text
from sdp_hook.reports.output import write
from sdp_hook.reports.page.content import page_content, to_json
from sdp_hook.reports.page.curve import curve_svg

_SCRIPTS = ("common.js", "map.js", "tables.js", "source.js", "main.js")
_STYLES = ("page.css", "map.css", "source.css")


def _assets(*names: str) -> str:
    return "\n".join((files("sdp_hook.reports.page") / name).read_text(encoding="utf-8") for name in names)


def _allowed(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _revision(scan: Scan) -> str:
    commit = scan.forecaster.commit
    if not commit:
        return "files on disk"
    date = f" of {date_text(scan.timeline.dates[-1])}" if scan.timeline else ""
    return f"{'work tree on ' if scan.forecaster.tree.is_work_tree else ''}commit {commit[:9]}{date}"


def page(scan: Scan, top: int | None) -> str:
    script, style, record = _assets(*_SCRIPTS), _assets(*_STYLES), scan.model.track_record
    words = {
        "name": "/".join(filter(None, (scan.forecaster.workspace.root.name, scan.target))),
        "revision": _revision(scan),
        "headline": scan_text.headline(scan),
        "track_record": scan_text.track_record_line(scan),
        "meaning": scan_text.risk_meaning(scan.model),
        "version": __version__,
    }
    policy = (
        f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    return Template(_assets("page.html")).substitute(
        {key: escape(printable(text)) for key, text in words.items()},
        policy=policy,
        style=style,
        script=script,
        curve=curve_svg(record) if record else "",
        content=to_json(page_content(scan, top)),
    )


def show(scan: Scan, top: int | None) -> None:
    write(page(scan, top))
