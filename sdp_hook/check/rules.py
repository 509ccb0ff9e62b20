"""The rules by their stable names. docs/rules.md has a heading for each."""

from typing import NamedTuple

RISKY_FUNCTION = "risky-function"
COMPLEXITY = "complexity"
UNDOES_FIX = "undoes-fix"
MISSING_COMPANION = "missing-companion"


class Rule(NamedTuple):
    title: str
    description: str
    help: str


RULES = {
    UNDOES_FIX: Rule(
        "Undoes an earlier fix",
        "The change removes lines that an earlier fix added, or puts back what that fix replaced.",
        "Read the fix with `git show`, and check that the case it handled is still handled and tested.",
    ),
    RISKY_FUNCTION: Rule(
        "Edits a risky function",
        "The change edits one of the functions in this repository that are most likely to need a fix.",
        "Read the function's past fixes, test the cases they handled, and ask for a careful review.",
    ),
    COMPLEXITY: Rule(
        "Adds much complexity",
        "The change makes a function markedly more complex, or adds a very complex one.",
        "Split the function, or check that each new branch has a test.",
    ),
    MISSING_COMPANION: Rule(
        "Leaves out a companion file",
        "The change leaves out a file that nearly always changes with this one.",
        "Check whether the other file needs the matching change, or was left unstaged.",
    ),
}
