"""The formats of `sdp check`."""

from pkgutil import resolve_name

from sdp_hook.check.result import CheckResult

# Each is called with the result, and imported only when asked for.
VIEWS = {
    "terminal": "check_terminal:show",
    "json": "check_json:show",
    "markdown": "check_markdown:show",
    "github": "github:show",
    "sarif": "sarif:show_check",
    "gitlab": "gitlab:show",
}


def show(result: CheckResult, output_format: str, is_hook: bool) -> None:
    view = "check_terminal:show_in_hook" if is_hook and output_format == "terminal" else VIEWS[output_format]
    resolve_name(f"sdp_hook.reports.{view}")(result)
