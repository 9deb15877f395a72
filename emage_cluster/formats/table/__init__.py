"""The one reader for tables as people save them. `docs/tables.md` gives its rules.

A file becomes rows of text (`files`, `sheets`, `workbook`), and `records` stops there. `reader`
goes on to numbers, in these steps:

    layout      finds the header, and with `geo` the annotations round it
    choices     settles what the header and the user say about the columns
    grid        loads the cells below the header; `frames` does so for a DataFrame
    roles       tells IDs, labels and values apart by their `cells`
    numbers     parses the values
    assembly    builds the table, and `summary` says what was read
"""

from typing import TYPE_CHECKING

import lazy_loader

from emage_cluster.formats.table.records import read_names, read_records

if TYPE_CHECKING:
    from emage_cluster.formats.table.reader import read_table

__all__ = ["read_names", "read_records", "read_table"]

# A manifest needs neither NumPy nor Polars.
__getattr__, _, _ = lazy_loader.attach(__name__, submod_attrs={"reader": ["read_table"]})
