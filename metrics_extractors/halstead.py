"""Halstead's counts, with one definition for every language.

A file is split into tokens once, by `bytes.translate` and `split`, which are quicker than a pattern.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, pairwise

_SYMBOLS = b"!#%&(*+,-./:;<=>?@[\\^{|~"
_NEITHER = bytes(range(33)) + b")]}\"'`"  # a pair of brackets counts once, as its opening one
_OTHER_THAN_SYMBOLS = bytes(set(range(256)) - set(_SYMBOLS))
_ONLY_WORDS = bytes.maketrans(_SYMBOLS + _NEITHER, b" " * len(_SYMBOLS + _NEITHER))
_ONLY_SYMBOLS = bytes.maketrans(_OTHER_THAN_SYMBOLS, b" " * len(_OTHER_THAN_SYMBOLS))
_DECIMAL_POINT = re.compile(rb"\.(?<=\d\.)(?=\d)")
_OPERATOR = re.compile(
    rb"\.\.[.=<]?|<=>|[=!]==?|[-=]>|<-|::|\?[.:]|\+\+|--|(?:&&|\|\||\?\?|\*\*|//|<<|>>>?|[-+*/%&|^<>:])=?|."
)


@lru_cache(maxsize=4096)
def _operators(symbols: bytes) -> list[bytes]:
    return _OPERATOR.findall(symbols)


class Tokens:
    """The tokens of a file, countable between any two of the given line boundaries."""

    def __init__(self, lines: list[bytes], boundaries: Iterable[int], keywords: frozenset[bytes]) -> None:
        words: list[bytes] = []
        symbols: list[bytes] = []
        self._before = {0: (0, 0)}
        for first, last in pairwise(sorted({0, len(lines), *boundaries})):
            code = _DECIMAL_POINT.sub(b"_", b" ".join(lines[first:last]))
            words += code.translate(_ONLY_WORDS).split()
            symbols += chain.from_iterable(map(_operators, code.translate(_ONLY_SYMBOLS).split()))
            self._before[last] = len(words), len(symbols)
        self._words = words
        self._symbols = symbols
        self._keywords = keywords
        self._is_keyword = bytes(map(keywords.__contains__, words))

    def count(self, first: int, last: int) -> tuple[int, int, int, int]:
        """Distinct operators, distinct operands, operators and operands in `lines[first:last]`."""
        first_word, first_symbol = self._before[first]
        last_word, last_symbol = self._before[last]
        words = set(self._words[first_word:last_word])
        distinct_keywords = len(words & self._keywords)
        keywords = self._is_keyword.count(1, first_word, last_word)
        return (
            len(set(self._symbols[first_symbol:last_symbol])) + distinct_keywords,
            len(words) - distinct_keywords,
            last_symbol - first_symbol + keywords,
            last_word - first_word - keywords,
        )
