"""Report tables: tab-separated text with a header row, meant for people and spreadsheets.

Unlike the exchange formats, a report guards its labels: one that a spreadsheet would run as a
formula gains a leading apostrophe.
"""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence

Row = Mapping[str, object]

_FORMULA_STARTS = ("=", "+", "-", "@")


def format_report(columns: Sequence[str], rows: Iterable[Row]) -> str:
    """Write the named columns of each row. Floats get six decimals, and lists commas."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def guarded(text: str) -> str:
    """A label that a spreadsheet will not run."""
    return "'" + text if len(text) > 1 and text.lstrip().startswith(_FORMULA_STARTS) else text


def report_label(text: str) -> str:
    """A label as `format_report` writes it. Bare, `"=1"` would lose its quotes and run."""
    return format_report([text], []).removesuffix("\n") if '"' in text else guarded(text)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.6f}"
    if isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    return guarded(value) if isinstance(value, str) else value
