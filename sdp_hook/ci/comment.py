"""Keeps one comment on a pull request up to date."""

from collections.abc import Mapping
from typing import Any

from sdp_hook.ci.api import Api, ApiError, Refused
from sdp_hook.ci.detect import github_event
from sdp_hook.reports.github import annotation

MARKER = "<!-- sdp check -->\n"


def _own_comment(api: Api, comments: str) -> Any:
    """Anyone can write the marker, so the author must match too."""
    marked = [
        comment for comment in api.items(comments) if (comment["body"] or "").startswith(MARKER.strip())
    ]
    if not marked:
        return None
    try:
        key, value = "login", api.call("GET", "/user")["login"]
    except Refused:  # the tokens of workflows and apps belong to no user
        key, value = "type", "Bot"
    return next((comment for comment in marked if (comment["user"] or {}).get(key) == value), None)


def _keep_up_to_date(api: Api, repository: str, number: int, summary: str, is_news: bool) -> str:
    issues, body = f"/repos/{repository}/issues", MARKER + summary
    earlier = _own_comment(api, f"{issues}/{number}/comments")
    if earlier is None:
        if not is_news:
            return "Nothing to comment on."
        api.call("POST", f"{issues}/{number}/comments", {"body": body})
        return "Commented on the pull request."
    if earlier["body"].strip() != body.strip():
        api.call("PATCH", f"{issues}/comments/{earlier['id']}", {"body": body})
    return "The comment on the pull request is up to date."


def comment(summary: str, is_news: bool, environ: Mapping[str, str]) -> str:
    """Gives a line for the log. The job summary says the same, so a comment that fails is only a warning."""
    number = github_event(environ, "pull_request", "number")
    if not number:
        return "No comment: this is not a pull request."
    api = Api(environ["GITHUB_API_URL"], environ["SDP_TOKEN"].strip())
    try:
        return _keep_up_to_date(api, environ["GITHUB_REPOSITORY"], number, summary, is_news)
    except Refused as error:
        cure = "It needs `permissions: pull-requests: write`, which forks and Dependabot never get."
        return annotation("notice", f"No comment: {error}. {cure} See the job summary.", title="sdp")
    except ApiError as error:
        return annotation("warning", f"No comment: {error}. See the job summary.", title="sdp")
