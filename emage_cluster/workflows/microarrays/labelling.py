"""Reading the cases of a classification from files, with their classes in any of several forms."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from emage_cluster.core.arrays import Indices
from emage_cluster.core.errors import UserError, counted, listing
from emage_cluster.core.names import folded
from emage_cluster.core.table import Axis, Table
from emage_cluster.formats.class_lists import read_class_file
from emage_cluster.formats.cls import is_cls, read_cls
from emage_cluster.formats.table import read_table
from emage_cluster.formats.table.files import FilePath
from emage_cluster.workflows.microarrays.cases import Cases, pool_cases
from emage_cluster.workflows.microarrays.class_columns import (
    Columns,
    classes_by_column,
    classes_by_word,
    columns_without_classes,
)
from emage_cluster.workflows.microarrays.preparation import by_case

Labelled = tuple[Cases, dict[str, Indices]]
"""The training cases, and by class what is known of the test cases."""

_ON_ARRAYS = ". To classify the arrays, say so (--on arrays)"


@dataclass(frozen=True, kw_only=True)
class CaseFiles:
    """Where the cases are: in `positive` and `negative` tables, or in one `table` with classes.

    Attributes
    ----------
    classes
        A list of the positive cases, a table of cases and their classes, or a CLS file.
    class_column
        The title of the classes: in the `classes` table if there is one, or else in `table`.
    test
        Further cases, to be scored.
    id_column, data_columns
        As for `read_table`, for every table of values.
    """

    positive: FilePath | None = None
    negative: FilePath | None = None
    table: FilePath | None = None
    classes: FilePath | None = None
    class_column: str | None = None
    test: FilePath | None = None
    id_column: str | None = None
    data_columns: str | None = None

    def __post_init__(self) -> None:
        paired, labelled = [self.positive, self.negative], self.classes or self.class_column
        if not (labelled and not any(paired) if self.table else all(paired) and not labelled):
            raise UserError(
                "expected either a positive and a negative table, "
                "or one table with a class file or a class column"
            )


def read_cases(files: CaseFiles, on: str = "genes") -> Cases:
    """Read the tables and the classes of their `genes` or `arrays`. Notes say what was read."""
    notes = []

    def read(source: FilePath | None) -> Table:
        table, report = read_table(
            source, id_column=files.id_column, data_columns=files.data_columns
        )
        notes.append(str(report))
        return table

    if files.table:
        table, test = read(files.table), read(files.test) if files.test else None
        cases = label_cases(table, on, files.classes, files.class_column, test)
    else:
        cases = pool_cases(read(files.positive), read(files.negative), on)
        cases = cases.with_test(read(files.test)) if files.test else cases
    return replace(cases, notes=[*notes, *cases.notes])


def label_cases(
    table: Table,
    on: str,
    classes: FilePath | None = None,
    column: str | None = None,
    test: Table | None = None,
) -> Cases:
    """Give a table's genes or arrays the classes in a file, or else in its own `column`.

    What the same source says of the cases in `test` is kept apart, to check their scores.
    """
    cases = Cases(table, on, {})
    on = cases.on
    added = None if test is None else by_case(test, on)
    if classes:
        cases, answers = _by_file(cases, classes, column, Axis([]) if added is None else added.rows)
    else:
        cases, answers = _by_own_column(cases, column or "", added)
    sizes = (f"{name} {np.count_nonzero(signs > 0):,}" for name, signs in cases.classes.items())
    cases = cases.without_class_columns().noting(f"Members of each class: {listing(sizes, 20)}.")
    return cases if test is None else cases.with_test(test, answers)


def _labelled(cases: Cases, known: Columns, tested: Columns, where: str) -> Labelled:
    """The test cases' cells are read like the others, but have no say in the others' classes."""
    cases = replace(cases, classes=classes_by_column(known, where))
    if not tested:
        return cases, {}
    pooled = classes_by_column({title: [*known[title], *tested[title]] for title in known}, where)
    return cases, {name: signs[len(cases.axis) :] for name, signs in pooled.items()}


def _by_file(cases: Cases, classes: FilePath, column: str | None, tested: Axis) -> Labelled:
    where = Path(classes).name
    if is_cls(classes):
        labels = read_cls(classes)
        if len(labels) != len(cases.axis):
            problem = f"found {counted(len(labels), 'label')} for {len(cases.axis):,} {cases.on}"
            raise UserError(problem + (_ON_ARRAYS if cases.on == "genes" else ""), where=where)
        return replace(cases, classes=classes_by_word(labels, where)), {}
    index, test_index = _CaseIndex(cases.axis), _CaseIndex(tested)
    names, columns = read_class_file(
        classes, lambda name: bool(index.find(name) or test_index.find(name))
    )
    strangers = [name for name in names if not index.find(name)]
    if len(strangers) == len(names):
        are_arrays = cases.on == "genes" and not set(names).isdisjoint(cases.table.columns.ids)
        raise UserError(
            f"found {listing(map(repr, names), 3) or 'no names'}; expected names of the table's "
            f"{cases.on}, such as {listing(map(repr, cases.axis.ids[:3]))}"
            + (_ON_ARRAYS if are_arrays else ""),
            where=where,
        )
    if lacking := [name for name in strangers if not test_index.find(name)]:
        absent = f"{counted(len(lacking), 'name')} in {where} ({listing(lacking)})"
        cases = cases.noting(f"The table lacks {absent}.")
    if column:
        columns = {(title := _title(column, list(columns), where)): columns[title]}
    elif unused := columns_without_classes(columns):
        columns = {title: cells for title, cells in columns.items() if title not in unused}
        cases = cases.noting(f"Took no classes from {listing(map(repr, unused))} in {where}.")
    columns = columns or {Path(classes).stem: ["1"] * len(names)}
    known, added = (
        {title: among.spread(names, cells, where) for title, cells in columns.items()}
        for among in (index, test_index)
    )
    # A list that names no test case does not call them all negative.
    return _labelled(cases, known, added if len(lacking) < len(strangers) else {}, where)


class _CaseIndex:
    """Finds cases by their ID or `NAME`, and failing that in any letter case."""

    def __init__(self, axis: Axis) -> None:
        self._count = len(axis)
        self._by_spelling: list[dict[str, list[int]]] = []
        for spell in str, str.casefold:
            for names in axis.ids, axis.names:
                self._by_spelling.append(defaultdict(list))
                for case, name in enumerate(names):
                    self._by_spelling[-1][spell(name.strip())].append(case)

    def find(self, name: str) -> list[int]:
        spellings = zip([name, name, *[name.casefold()] * 2], self._by_spelling, strict=True)
        return next((cases[key] for key, cases in spellings if key in cases), [])

    def spread(self, names: Sequence[str], cells: Sequence[str], where: str) -> list[str]:
        """One cell for each case, empty for those that are not named."""
        by_case = [""] * self._count
        for name, cell in zip(names, cells, strict=True):
            for case in self.find(name) if cell else []:
                if by_case[case] not in ("", cell):
                    raise UserError(
                        f"found {name!r} as both {by_case[case]!r} and {cell!r}; for classes "
                        "that overlap, give each a column of 0 and 1",
                        where=where,
                    )
                by_case[case] = cell
        return by_case


def _by_own_column(cases: Cases, column: str, test: Table | None) -> Labelled:
    """A column of numbers was read as a feature, and must not stay one."""
    table, where = by_case(cases.table, cases.on), "class column"
    title = _title(column, [*table.rows.labels, *table.columns.ids], where)
    known, tested = _own_cells(table, title), [] if test is None else _own_cells(test, title)
    spellings = {title} - set(table.rows.labels)
    if test is not None:
        spellings |= {
            name
            for name in set(test.columns.ids).difference(table.columns.ids)
            if folded(name) == folded(title)
        }
    if spellings.issuperset(table.columns.ids):
        raise UserError(f"found no values beside {title!r}", where=where)
    cases = cases.without_features(spellings)
    return _labelled(cases, {title: known}, {title: tested} if any(tested) else {}, where)


def _own_cells(table: Table, title: str) -> Sequence[str]:
    """A column of labels or of numbers, as text. Empty if the table lacks it."""
    titles = [*table.rows.labels, *table.columns.ids]
    if (found := _spelling(title, titles)) is None:
        return []
    if found in table.rows.labels:
        return table.rows.labels[found]
    values = table.values[:, list(table.columns.ids).index(found)]
    return ["" if np.isnan(value) else f"{value:.15g}" for value in values]


def _spelling(wanted: str, titles: Sequence[str]) -> str | None:
    alike = (title for title in titles if folded(title) == folded(wanted))
    return wanted if wanted in titles else next(alike, None)


def _title(wanted: str, titles: Sequence[str], where: str) -> str:
    if (found := _spelling(wanted, titles)) is None:
        expected = listing(map(repr, titles)) or "the titles of a table"
        raise UserError(f"found no {wanted!r}; expected one of {expected}", where=where)
    return found
