"""From a table to the datasets that it holds, prepared and ready to be stored."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from emage_cluster.compendium.dataset import balance, varying_rows
from emage_cluster.compendium.flags import flagged_cells
from emage_cluster.compendium.genes import GeneNames
from emage_cluster.compendium.preparation import Prepared, prepare
from emage_cluster.compendium.register import systematic_names
from emage_cluster.core.compendium_options import LEAST_CONDITIONS, DatasetOptions
from emage_cluster.core.errors import UserError, counted, listing
from emage_cluster.core.limits import Limit
from emage_cluster.core.names import folded
from emage_cluster.core.table import Axis, Table
from emage_cluster.formats.cdt import row_names
from emage_cluster.formats.reading import reading
from emage_cluster.formats.table import read_records
from emage_cluster.formats.table.files import FilePath
from emage_cluster.formats.table.reader import read_table
from emage_cluster.store.datasets import DatasetFacts, DatasetValues

_ENDINGS = re.compile(r"(\.(pcl|cdt|gct|soft|txt|tsv|tab|csv|xlsx?))?(\.gz)?$", re.IGNORECASE)
_COLUMN_TITLES = dict.fromkeys(["sample", "array", "id", "condition"], "column")


class Added(NamedTuple):
    """A stored dataset, and the kind of values that it was taken to hold."""

    facts: DatasetFacts
    values: str


class Ready(NamedTuple):
    """A prepared dataset, with its numbers."""

    added: Added
    data: DatasetValues


def dataset_name(source: FilePath | Table, options: DatasetOptions) -> str:
    """The name given, or else the file's without its endings. A part adds its own to this."""
    if name := " ".join((options.name or "").split()):
        return name
    if isinstance(source, Table):
        raise UserError("found a table without a file; expected a name for it", where="name")
    return _ENDINGS.sub("", Path(source).name, 1) or Path(source).name


def prepared_parts(
    source: FilePath | Table, options: DatasetOptions, notes: FilePath | None, names: GeneNames
) -> list[Ready]:
    """One dataset, or one for each value of `options.split`. `notes` annotates the columns."""
    name = dataset_name(source, options)
    if isinstance(source, Table):
        table, file, first_steps = source, "", []
    else:
        chosen = {"id_column": options.id_column, "data_columns": options.data_columns}
        table, report = read_table(source, **chosen)
        file, first_steps = Path(source).name, [str(report)]
    with reading(file or name):
        Limit.DATASET_ROWS.check(len(table.rows))
        Limit.DATASET_COLUMNS.check(len(table.columns))
        every_title = Counter(table.columns.ids)
        table, flagged = flagged_cells(table, options.blank)
        if aside := every_title - Counter(table.columns.ids):
            first_steps.append(f"Took these columns as flags or p-values: {listing(aside)}.")
        columns = _annotated(table.columns, notes) if notes else table.columns
        parts = _label(columns, options.split) if options.split else [""] * len(columns)
        replicates = _label(columns, options.replicates) if options.replicates else None
    genes = systematic_names(table.rows.ids, names)
    symbols = dict(zip(genes, row_names(table.rows), strict=True))
    titles = columns.labels.get("title", columns.ids)  # GEO's
    ready = []
    for part in dict.fromkeys(parts):
        own = [column for column, label in enumerate(parts) if label == part]
        with reading(", ".join(filter(None, [file or name, part]))):
            prepared = prepare(
                table.values[:, own],
                genes,
                [titles[column] for column in own],
                kind=options.values,
                flagged=flagged[:, own],
                replicates=replicates and [replicates[column] for column in own],
            )
            steps = [*first_steps, *prepared.steps, *_remarks(prepared, names)]
        facts = DatasetFacts(
            "_".join(filter(None, [name, re.sub(r"\s+", "_", part)])),
            ": ".join(filter(None, [options.title or name, part])),
            options.citation, options.tags, file, steps, prepared.conditions, len(prepared.genes),
        )  # fmt: skip
        words = _symbols(prepared.genes, map(symbols.__getitem__, prepared.genes))
        values = prepared.values.astype(np.float32)
        data = DatasetValues(prepared.genes, words, values, balance(prepared.values))
        ready.append(Ready(Added(facts, prepared.kind), data))
    return ready


def _symbols(genes: Sequence[str], names: Iterable[str]) -> list[str]:
    """The NAME cells that are symbols, and not descriptions or the ID again."""
    cells = zip(genes, map(str.strip, names), strict=True)
    return ["" if name == gene or " " in name else name for gene, name in cells]


def _annotated(columns: Axis, path: FilePath) -> Axis:
    records = read_records(path, required=["column"], aliases=_COLUMN_TITLES)
    rows: dict[str, dict[str, str]] = {}
    for line, cells in records:
        if rows.setdefault(cells["column"], cells) != cells:
            problem = f"found {cells['column']!r} again, with other cells; expected it once"
            raise UserError(problem, where=f"{Path(path).name}, line {line}")
    if absent := [title for title in columns.ids if title.strip() not in rows]:
        raise UserError(f"found no row in {Path(path).name} for the columns {listing(absent)}")
    labels = {
        label: [rows[title.strip()][label] for title in columns.ids] for label in records.columns
    }
    return replace(columns, labels={**columns.labels, **labels})


def _label(columns: Axis, wanted: str) -> list[str]:
    labels = {"ID": columns.ids, **columns.labels}
    alike = (title for title in labels if folded(title) == folded(wanted))
    title = wanted if wanted in labels else next(alike, None)
    if title is None:
        raise UserError(
            f"found no column annotation {wanted!r}; the table has {listing(labels, 20)}. "
            "A table of `annotations` can add others"
        )
    cells = [cell.strip() for cell in labels[title]]
    if blank := [column for column, cell in zip(columns.ids, cells, strict=True) if not cell]:
        raise UserError(f"found no {title} for the columns {listing(blank)}")
    return cells


def _remarks(prepared: Prepared, names: GeneNames) -> Iterator[str]:
    conditions, genes = len(prepared.conditions), int(varying_rows(prepared.values).sum())
    if conditions >= LEAST_CONDITIONS and genes <= conditions:
        raise UserError(
            f"found {counted(genes, 'varying gene')} in {conditions:,} conditions; balancing needs "
            "more genes than conditions. Genes must be the rows"
        )
    if names and (unknown := [gene for gene in prepared.genes if gene not in names.ids]):
        yield (
            f"Kept {counted(len(unknown), 'ID')} as typed, being unknown or ambiguous in the table "
            f"of names: {listing(unknown, 5)}."
        )
    if len(set(prepared.conditions)) < conditions:
        yield "Kept apart the columns that share a title; `replicates ID` would average them."
    if conditions < LEAST_CONDITIONS:
        yield f"It is not searched, as it has under {LEAST_CONDITIONS} conditions."
    else:
        yield f"Balanced the signal of {genes:,} genes, and standardised Fisher's z over all pairs."
