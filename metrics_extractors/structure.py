"""Gives each branch and control structure to the innermost named function around it."""

from bisect import bisect_left

from sdp_hook.metrics_extractors.limits import MAX_BRACKET_DEPTH, MAX_FUNCTION_DEPTH
from sdp_hook.metrics_extractors.outline import Outline, Span
from sdp_hook.metrics_extractors.results import Unmeasurable


class Body:
    __slots__ = ("branches", "end", "name", "nesting", "parameters", "qualified_name", "start")

    def __init__(self, start: int, end: int, name: str, qualified_name: str, parameters: int) -> None:
        self.start = start
        self.end = end
        self.name = name
        self.qualified_name = qualified_name
        self.parameters = parameters
        self.branches = 0
        self.nesting = 0


def bodies_of(outline: Outline) -> tuple[list[Body], int]:
    """The functions in source order, and the deepest nesting in or outside any of them."""
    bodies = _with_branches(outline)
    return bodies, _add_nesting(bodies, outline.controls)


def _with_branches(outline: Outline) -> list[Body]:
    branches = sorted(outline.branches)
    bodies = []
    around: list[tuple[int, str, Body | None]] = []  # end, qualified name, innermost function
    for start, end, name, parameters, owner in sorted(outline.definitions, key=lambda each: each.start):
        while around and around[-1][0] <= start:
            around.pop()
        if len(around) >= MAX_FUNCTION_DEPTH:
            raise Unmeasurable(f"functions and classes are nested more than {MAX_FUNCTION_DEPTH} deep")
        qualified_name = f"{owner}.{name}" if owner else name
        body = None
        if around:
            outer_end, outer_name, body = around[-1]
            qualified_name = f"{outer_name}.{qualified_name}"
            end = min(end, outer_end)
        if parameters is not None:
            inside = bisect_left(branches, end) - bisect_left(branches, start)
            if body:
                body.branches -= inside
            body = Body(start, end, name, qualified_name, parameters)
            body.branches = inside
            bodies.append(body)
        around.append((end, qualified_name, body))
    return bodies


def _add_nesting(bodies: list[Body], controls: list[Span]) -> int:
    spans = [(start, -end, -1) for start, end in controls]
    spans += [(body.start, -body.end, index) for index, body in enumerate(bodies)] if controls else []
    deepest = 0
    around: list[tuple[int, int, int]] = []  # end, index of the function, depth within it
    for start, negated_end, index in sorted(spans):
        while around and around[-1][0] <= start:
            around.pop()
        if len(around) > MAX_BRACKET_DEPTH:
            raise Unmeasurable(f"statements are nested more than {MAX_BRACKET_DEPTH:,} deep")
        depth = 0
        if index < 0:
            _, index, depth = around[-1] if around else (0, -1, 0)
            depth += 1
            deepest = max(deepest, depth)
            if index >= 0 and depth > bodies[index].nesting:
                bodies[index].nesting = depth
        around.append((-negated_end, index, depth))
    return deepest
