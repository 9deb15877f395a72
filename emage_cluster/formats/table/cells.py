"""What a cell's text looks like. The patterns suit both Python's `re` and Polars."""

import re
from collections.abc import Collection

from emage_cluster.core.names import folded

MISSING = ["", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "?"]
"""In any case."""


def _number(decimal: str, thousands: str) -> str:
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} \u00a0\u202f'’][0-9]{{3}})+"
    return f"^[-+−]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+−]?[0-9]+)?$"


POINT_NUMBER = _number(".", ",")
COMMA_NUMBER = _number(",", ".")

_NUMBER = re.compile(f"{POINT_NUMBER}|{COMMA_NUMBER}")
_MISSING = {word.upper() for word in MISSING}
_NAMING_TITLE = re.compile(
    "(gene|probe|probeset|clone|spot|feature|transcript|protein|entrez|entrezgene|row|sample)?"
    "(u?id|uniqid|clid|idref|identifier|name|symbol|description|accession|y?orf)"
    "|genes?|probe(set)?s?|entrez(gene)?|chr|chromosome|notes?|comments?|remarks?"
)


def is_value(cell: str) -> bool:
    """Whether a cell is a number in either notation, or missing."""
    cell = cell.strip()
    return bool(_NUMBER.match(cell)) or cell.upper() in _MISSING


def is_number(cell: str) -> bool:
    """Whether a cell is a number in either notation."""
    return bool(_NUMBER.match(cell.strip()))


def titles_names(title: str) -> bool:
    """Whether a title, such as `Entrez ID`, promises names even where they are all digits."""
    return bool(_NAMING_TITLE.fullmatch(folded(title)))


def counts_rows(cells: Collection[str]) -> bool:
    """Whether cells run 1, 2, 3 and so on, or likewise from 0."""
    return len(cells) > 1 and any(
        all(cell.strip() == str(count) for count, cell in enumerate(cells, start))
        for start in (0, 1)
    )
