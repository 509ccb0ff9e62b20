"""Outlines, with lizard, the languages that have no grammar here."""

from .outline import Outline
from .results import Unmeasurable


def read_with_lizard(source: bytes, language: str) -> Outline:
    raise Unmeasurable(f"no reader for {language}")
