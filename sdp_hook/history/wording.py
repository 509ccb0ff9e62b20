"""Takes a commit message apart into the words and cues that say what kind of change it is."""

import re
import string
from typing import NamedTuple

from sdp_hook.history.cues import FAMILY_OF

# What a change is for comes first and trailers come last; the middle of a long message is logs and tables.
_SUBJECT_CHARACTERS = 200
_BODY_CHARACTERS = 600
_MESSAGE_CHARACTERS = 8000

_SEPARATORS = (string.punctuation.replace("'", "") + string.digits).encode()
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))

# Each of these starts with a literal, which lets the search skip ahead: they run on every commit.
_TRAILER = re.compile(
    r"\n([a-z]+(?:-[a-z]+)+|cc|fixes|link|refs?|bug|reviewers?|differential revision) ?:(.*)"
)
_TEMPLATE = re.compile(r"\n[ \t]*(?:[-*] ?\[ ?\]|#{1,6} |\*\*).*")
_TICKED = re.compile(r"\[x\] *\W*(bug ?fix|bug\b|fix\b|(?:new )?feature)")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_TEST_PLAN = re.compile(
    r"\n\W{0,8}(?:test plan|checklist|how (?:has|should|was) this (?:been |be )?\w* ?tested)"
)
_CLOSING = re.compile(
    r"\b(fix|clos|resolv)(?:e[sd]?)?:? (?:issue |bug )?(?:[\w./-]{0,80}#|gh-|https?://\S+/)\d"
)
_HASH = re.compile(r"\s*(?:commit )?([0-9a-f]{7,64})\b")
_LINK = re.compile(r"http\S+")
_TICKET = re.compile(r"\b[A-Z][A-Z0-9]+-\d")
_CJK_FIX = re.compile("修复|修正|수정")

# The words that end "the thing fixed": in "fix typo in parser", it is a typo.
_PHRASE_ENDS = frozenset(
    "in for of on to from with when that which and at by after about reported found introduced".split()
)
_VAGUE = frozenset("error errors issue issues problem problems mistake mistakes violation violations".split())
_HARMLESS = ("cosmetic", "docs")


class Wording(NamedTuple):
    subject: set[str]  # words and pairs of words
    body: set[str]  # words
    cues: set[str]
    blamed: list[str]  # hashes in Fixes: trailers


def words_of(lowered: str) -> list[str]:
    return lowered.encode(errors="replace").translate(_TO_SPACES).decode().split()


def read_wording(subject: str, body: str) -> Wording:
    subject = subject[:_SUBJECT_CHARACTERS]
    cues = {"ticket"} if _TICKET.search(subject) else set()
    subject = subject.lower()
    if len(body) > _MESSAGE_CHARACTERS:
        body = body[: _MESSAGE_CHARACTERS // 2] + body[-_MESSAGE_CHARACTERS // 2 :]
    body = body.lower()
    blamed: list[str] = []
    body_words: set[str] = set()
    if "#" in subject:
        cues.update("subject closes:" + verb for verb in _CLOSING.findall(subject))
    if body:
        body_words = set(words_of(_prose("\n" + body, cues, blamed)))
        cues.update("body:" + FAMILY_OF[word] for word in body_words & FAMILY_OF.keys())

    if "http" in subject:
        subject = _LINK.sub(" ", subject)
    if not subject.isascii():
        subject = _CJK_FIX.sub(r" \g<0> ", subject).replace("’", "'").replace("🐛", " bug ")
    words = words_of(subject)
    terms = {*words, *map(" ".join, zip(["^", *words], words, strict=False))}
    families = {FAMILY_OF[term] for term in terms & FAMILY_OF.keys()}
    cues |= families
    if words and words[0] in FAMILY_OF:
        cues.add("first:" + FAMILY_OF[words[0]])
    if "fix" not in families and "correct" not in families:
        if "body:fix" in cues:
            cues.add("fix in body only")
    elif "symptom" not in families and _repairs_only_looks(words):
        cues -= {"fix", "correct", "first:fix", "first:correct"}
        cues.add("cosmetic fix")
    return Wording(terms, body_words, cues, blamed)


def _prose(body: str, cues: set[str], blamed: list[str]) -> str:
    """What the author wrote, without trailers and templates, whose meaning goes to `cues` and `blamed`."""
    if "<!--" in body:
        body = _HIDDEN.sub("", body)
    if "[x]" in body:
        cues.update("ticked:" + ("feature" if "feature" in box else "fix") for box in _TICKED.findall(body))
    for line in body.split("\n") if "#" in body or "://" in body or "gh-" in body else ():
        if "fix" in line or "clos" in line or "resolv" in line:
            cues.update("closes:" + verb for verb in _CLOSING.findall(line))
    prose, *trailers = _TRAILER.split(body)
    for key, value, following in zip(trailers[::3], trailers[1::3], trailers[2::3], strict=True):
        prose += following
        if key == "fixes" and (named := _HASH.match(value)):
            blamed.append(named[1])
        elif key in ("fixes", "bug", "closes-bug", "reported-by") or (key == "cc" and "stable" in value):
            cues.add("trailer:" + key)
    prose = _TEMPLATE.sub("", prose)[:_BODY_CHARACTERS]
    if plan := _TEST_PLAN.search(prose):
        prose = prose[: plan.start()]
    return _LINK.sub(" ", prose) if "http" in prose else prose


def _repairs_only_looks(words: list[str]) -> bool:
    """Whether all that the subject says it fixes is typos, documentation, lint or the like."""
    families = [FAMILY_OF.get(word) for word in words]
    if "cosmetic" not in families and "docs" not in families:
        return False
    for at, family in enumerate(families):
        if family in ("fix", "correct"):
            end = next((i for i in range(at + 1, len(words)) if words[i] in _PHRASE_ENDS), len(words))
            # The last word of the phrase is the thing itself: "fix comment parsing" is a real fix.
            head = next((i for i in range(end - 1, at, -1) if words[i] not in _VAGUE), at - 1)
            in_docs = families[0] == "docs" or (families[-1] == "docs" and "in" in words[-4:])
            misspelt = any(word.startswith(("typo", "spelling")) for word in words[at:end])
            if not (in_docs or misspelt or (head >= 0 and families[head] in _HARMLESS)):
                return False
    return True
