"""Finding items by the names that people type."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from emage_cluster.core.limits import Limit

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_SPELT_OUT = {
    code: unicodedata.name(chr(code)).split()[-1].lower() for code in range(ord("α"), ord("ω") + 1)
}
_MOST_SUGGESTED_TERMS = 5  # comparing a term with every name is the slow part of a search


class Match(NamedTuple):
    """What one term found: item numbers or, failing that, names that come close."""

    term: str
    items: list[int]
    suggestions: list[str]


def unpunctuated(name: str) -> str:
    """`Abd-B` becomes `AbdB`, and `β-Tub` becomes `betaTub`."""
    if not name.isascii():
        name = unicodedata.normalize("NFKD", name).translate(_SPELT_OUT)
    return _NOT_ALPHANUMERIC.sub("", name)


def folded(name: str) -> str:
    """A name without its case or punctuation."""
    return unpunctuated(name.casefold()).casefold()  # Δ becomes δ and so delta; ™ becomes TM


# The closest spelling that finds anything wins: in the fly, `Dl` and `dl` are different genes.
_SPELLINGS = (str, unpunctuated, str.casefold, folded)


class NameIndex:
    """Finds items by name, and failing that by the words of their notes.

    Each of `names` and `notes` holds columns of text, with one entry per item.
    """

    def __init__(self, names: Iterable[Sequence[str]], notes: Iterable[Sequence[str]] = ()):
        self._items = _items_by_text(names)
        self._notes = [(_words(text), items) for text, items in _items_by_text(notes).items()]
        self._by_spelling: list[dict[str, list[str]]] = []
        for spell in _SPELLINGS:
            self._by_spelling.append(defaultdict(list))
            for name in self._items:
                self._by_spelling[-1][spell(name)].append(name)

    def names_like(self, term: str) -> list[str]:
        """The names that a term spells, taking the strictest spelling that has any."""
        for spell, names in zip(_SPELLINGS, self._by_spelling, strict=True):
            if (spelling := spell(term)) and spelling in names:
                return names[spelling]
        return []

    def find(self, term: str) -> list[int]:
        """The items that one term names, in rising order."""
        found = [self._items[name] for name in self.names_like(term)]
        if not found and (words := _words(term)).strip():
            found = [items for text, items in self._notes if words in text]
        return sorted({item for items in found for item in items})

    def search(self, query: str) -> list[Match]:
        """Look up several terms, split by commas, semicolons or spaces."""
        Limit.SEARCH_TERMS.check(len(re.findall(r"[^\s,;]+", query)))
        terms = [query.strip()]
        for separator in (r"[,;\n\t]", r"\s"):  # a name may itself hold a comma or a space
            terms = [
                piece.strip()
                for term in terms
                for piece in ([term] if self._is_one_term(term) else re.split(separator, term))
            ]
        found = {term: self.find(term) for term in terms if term}
        unknown = [term for term, items in found.items() if not items][:_MOST_SUGGESTED_TERMS]
        return [
            Match(term, items, self.suggest(term) if term in unknown else [])
            for term, items in found.items()
        ]

    def _is_one_term(self, text: str) -> bool:
        """`h, b` and `h b` are two genes, though `hb` is a third."""
        pieces = re.split(r"[\s,;]+", text)
        return text in self._items or (
            bool(self.find(text)) and not all(map(self.names_like, pieces))
        )

    def complete(self, start: str, most: int = 8) -> list[str]:
        """Names that begin with, or else contain, some text; the shortest first."""
        key = folded(start)
        hits = [
            (not spelling.startswith(key), len(spelling), not name.startswith(start), name)
            for spelling, names in self._by_spelling[-1].items()
            if key and key in spelling
            for name in names
        ]
        return [hit[-1] for hit in sorted(hits)[:most]]

    def suggest(self, term: str, most: int = 5) -> list[str]:
        """Names that a mistyped or unfinished term may have meant."""
        if completions := self.complete(term, most):
            return completions
        key, names = folded(term), self._by_spelling[-1]
        letters = set(key)
        near = [
            spelling
            for spelling in names
            if abs(len(spelling) - len(key)) <= 2
            and len(letters.symmetric_difference(spelling)) <= 2
        ]
        close = difflib.get_close_matches(key, near[:2000], most)
        return [name for spelling in close for name in names[spelling]][:most]


def _items_by_text(columns: Iterable[Sequence[str]]) -> dict[str, list[int]]:
    items = defaultdict(list)
    for column in columns:
        for item, text in enumerate(column):
            items[text].append(item)
    return dict(items)


def _words(text: str) -> str:
    return f" {_NOT_ALPHANUMERIC.sub(' ', text).strip().casefold()} "
