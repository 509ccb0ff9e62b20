"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from sdp_hook.commands.parameters import Option

FORMAT = Option("--format", case_sensitive=False, help="How to print the result.")

TableFormat = Annotated[Literal["terminal", "json", "csv", "markdown"], FORMAT]
TextFormat = Annotated[Literal["terminal", "json"], FORMAT]
ConfigFile = Annotated[
    Path | None,
    Option("--config", metavar="FILE", help="Use this configuration, not the repository's."),
]
Revision = Annotated[
    str | None, Option("--rev", metavar="REV", help="Read this revision, not the work tree.")
]
IncludeTests = Annotated[bool, Option("--include-tests", help="Treat tests and examples as source.")]
ModelName = Annotated[
    Literal["auto", "prior", "cib", "cib-paper", "csbst", "csbst-paper", "spectral", "spectral-paper"],
    Option("--model", help="The model to use; auto chooses by how much history there is."),
]
