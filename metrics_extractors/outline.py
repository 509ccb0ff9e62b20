"""What a reader finds in a file, as byte offsets. `measure.py` turns an outline into numbers."""

from typing import NamedTuple

Span = tuple[int, int]  # the end is exclusive


class Definition(NamedTuple):
    start: int  # where the name is
    end: int
    name: str
    parameters: int | None  # None for a class or the like, which only qualifies the names inside it
    owner: str = ""  # a class named in the definition itself, as in `Queue::push`


class Outline:
    """The lists are in no particular order."""

    def __init__(self) -> None:
        self.definitions: list[Definition] = []
        self.branches: list[int] = []
        self.controls: list[Span] = []  # conditionals, loops, switches and try blocks
        self.comments: list[Span] = []
        self.strings: list[Span] = []
        self.imports: list[Span] = []
        self.errors: list[Span] = []  # syntax errors that may hide a function
