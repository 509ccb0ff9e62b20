"""The comment that accepts a finding."""

import re

_ACCEPT = re.compile(r"\bsdp: ?accept[ \[]+([a-z-]+(?: ?, ?[a-z-]+)*)", re.I)
_FORMS = {
    **dict.fromkeys(("python", "ruby", "perl", "r", "gdscript", "gherkin"), "# {}"),
    **dict.fromkeys(("lua", "plsql"), "-- {}"),
    **dict.fromkeys(("ocaml", "structured-text"), "(* {} *)"),
    "c": "/* {} */",
    "cobol": "*> {}",
    "erlang": "% {}",
    "fortran": "! {}",
    "twig": "{{# {} #}}",
}


def accepting_comment(language: str, rule: str) -> str:
    """What to write on a line of its own, just above a finding's line or its function, to accept it."""
    return _FORMS.get(language, "// {}").format(f"sdp: accept {rule}")


def accepted_rules(text: str) -> set[str]:
    return {rule.strip() for listed in _ACCEPT.findall(text) for rule in listed.lower().split(",")}
