"""The cases of a classification: a table, and what is known of each case's class."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from emage_cluster.clustering.clustered import rearranged
from emage_cluster.clustering.row_statistics import row_means
from emage_cluster.core.arrays import Indices, Mask
from emage_cluster.core.errors import UserError, counted, listing, raise_together
from emage_cluster.core.microarray_options import CASES
from emage_cluster.core.options import one_of
from emage_cluster.core.table import Axis, Table
from emage_cluster.formats.cdt import row_names
from emage_cluster.workflows.microarrays.preparation import by_case, without_empty

POSITIVE, NEGATIVE, UNKNOWN = 1, -1, 0

_MOST_CLASS_COLUMNS = 20  # more than these are data, such as low counts


class Known(NamedTuple):
    """The cases whose class is known, which of them are positive, and a number for each ID.

    Cases that share a number must share a fold, or one would be scored by training on its twin.
    """

    cases: Indices
    positive: Mask
    groups: Indices


@dataclass(frozen=True, eq=False)
class Cases:
    """A table of genes by arrays, with classes for its `genes` or its `arrays`.

    Attributes
    ----------
    classes
        By name, each case's membership: `POSITIVE`, `NEGATIVE` or `UNKNOWN`.
    tested
        The cases that came as a test table, if any did.
    withheld
        By class, like `classes`, what is known of the tested cases. It is never trained on.
    not_features
        The titles that were taken out of the table as classes, and so leave a test table too.
    """

    table: Table
    on: str
    classes: Mapping[str, Indices]
    tested: Indices | None = None
    notes: Sequence[str] = field(default_factory=list)
    withheld: Mapping[str, Indices] = field(default_factory=dict)
    not_features: Set[str] = frozenset()

    def __post_init__(self) -> None:
        object.__setattr__(self, "on", one_of(CASES, self.on, "on"))
        classes = {name: np.asarray(signs, np.int64) for name, signs in self.classes.items()}
        object.__setattr__(self, "classes", classes)
        for name, signs in classes.items():
            if signs.shape != (len(self.axis),) or np.abs(signs).max() > 1:
                problem = f"expected 1, −1 or 0 for each of {len(self.axis):,} {self.on}"
                raise UserError(problem, where=f"class {name!r}")

    @property
    def axis(self) -> Axis:
        """The cases' IDs and labels."""
        return self.table.rows if self.on == "genes" else self.table.columns

    def named(self, name: str) -> str:
        """The class that a name spells, in any case."""
        alike = [known for known in self.classes if known.casefold() == name.strip().casefold()]
        if name in self.classes or len(alike) == 1:
            return name if name in self.classes else alike[0]
        expected = listing(map(repr, self.classes), 20)
        raise UserError(f"found {name!r}; expected one of {expected}", where="class")

    def known(self, name: str) -> Known:
        """The cases to learn a class from."""
        signs, twins = self.classes[name], self._twins()
        cases = np.flatnonzero(signs)
        groups = np.unique(twins[cases], return_inverse=True)[1]
        return Known(cases, signs[cases] == POSITIVE, groups)

    def noting(self, note: str) -> "Cases":
        """The same, with one more note."""
        return replace(self, notes=[*self.notes, note])

    def without_features(self, titles: Set[str]) -> "Cases":
        """Leave out the features of these titles, here and in any test table to come."""
        table = by_case(_without(by_case(self.table, self.on), titles), self.on)
        return replace(self, table=table, not_features={*self.not_features, *titles})

    def without_class_columns(self) -> "Cases":
        """Leave out a few features of only 1, 0 and −1 among measurements: they give the answer."""
        table = by_case(self.table, self.on)
        discrete = (np.isin(table.values, (1, 0, -1)) | np.isnan(table.values)).all(axis=0)
        is_class = discrete & (table.values == 1).any(axis=0)
        if discrete.all() or not 0 < is_class.sum() <= _MOST_CLASS_COLUMNS:
            return self
        titles = [table.columns.ids[at] for at in np.flatnonzero(is_class).tolist()]
        table = rearranged(table, None, np.flatnonzero(~is_class))
        # A title may repeat, and then its other bearers stay.
        gone = {*self.not_features, *set(titles).difference(table.columns.ids)}
        return replace(self, table=by_case(table, self.on), not_features=gone).noting(
            f"Left out {listing(map(repr, titles), _MOST_CLASS_COLUMNS)}, "
            "as only 1, 0 and −1 look like classes, not measurements."
        )

    def with_test(self, test: Table, answers: Mapping[str, Indices] | None = None) -> "Cases":
        """Add a table of cases to be scored. Its features are matched to these by name.

        `answers` are their classes, if known. Those of cases that are also trained on are ignored.
        """
        known = by_case(self.table, self.on)
        added = _without(by_case(test, self.on), self.not_features)
        pooled = _stacked(known, added, self.on, ("the training cases", "the test table"))
        unknown = np.full(len(added.rows), UNKNOWN)
        classes = {name: np.r_[signs, unknown] for name, signs in self.classes.items()}
        tested = np.arange(len(known.rows), len(pooled.rows))
        trained = {
            known.rows.ids[case]
            for signs in self.classes.values()
            for case in np.flatnonzero(signs).tolist()
        }
        is_new, notes = np.array([name not in trained for name in added.rows.ids]), [*self.notes]
        withheld = {
            name: np.r_[np.full(len(known.rows), UNKNOWN), np.where(is_new, signs, UNKNOWN)]
            for name, signs in (answers or {}).items()
        }
        if withheld and not is_new.all():
            seen = counted(int((~is_new).sum()), f"test {self.on[:-1]}")
            notes.append(f"Did not check {seen} with the ID of a training {self.on[:-1]}.")
        return Cases(by_case(pooled, self.on), self.on, classes, tested, notes, withheld)

    def measured(self) -> "Cases":
        """Leave out the genes and arrays that have no value at all."""
        found = without_empty(self.table)
        if not found.notes:
            return self
        kept = np.asarray(~np.isnan(by_case(self.table, self.on).values).all(axis=1))
        return replace(self._only(kept), table=found.table, notes=[*self.notes, *found.notes])

    def averaged(self) -> "Cases":
        """Make one case of those that share an ID and their known classes."""
        ids, signs = self.axis.ids, np.array([*self.classes.values()])
        twins, groups = self._twins().tolist(), defaultdict(list)
        for case in np.flatnonzero(signs.any(axis=0)).tolist():
            groups[twins[case], signs[:, case].tobytes()].append(case)
        repeats = [group for group in groups.values() if len(group) > 1]
        if not repeats:
            return self
        table = by_case(self.table, self.on)
        values, kept = table.values.astype(np.float64), np.ones(len(ids), bool)
        for group in repeats:
            values[group[0]] = row_means(np.ascontiguousarray(values[group].T))
            kept[group[1:]] = False
        names = listing(repr(ids[group[0]]) for group in repeats)
        note = f"Averaged the {self.on} of {counted(len(repeats), 'repeated ID')} ({names})."
        table = by_case(replace(table, values=values), self.on)
        return replace(self, table=table).noting(note)._only(kept)

    def _twins(self) -> Indices:
        """For each case, the first that has its ID, unless that is blank or names a class."""
        ids, first = self.axis.ids, dict[str, int]()
        members = (np.flatnonzero(signs > 0).tolist() for signs in self.classes.values())
        if self.on == "arrays" and any(
            len(cases) > len({ids[case] for case in cases}) == 1 for cases in members
        ):
            return np.arange(len(ids))
        return np.array([first.setdefault(name, at) if name else at for at, name in enumerate(ids)])

    def _only(self, kept: Mask) -> "Cases":
        table = rearranged(by_case(self.table, self.on), np.flatnonzero(kept), None)
        tested = self.tested
        return replace(
            self,
            table=by_case(table, self.on),
            classes={name: signs[kept] for name, signs in self.classes.items()},
            withheld={name: signs[kept] for name, signs in self.withheld.items()},
            tested=None if tested is None else (kept.cumsum() - 1)[tested[kept[tested]]],
        )


def pool_cases(positive: Table, negative: Table, on: str = "genes") -> Cases:
    """Join a table of positive cases and one of negatives. Features are matched by name."""
    on = one_of(CASES, on, "on")
    first, second = by_case(positive, on), by_case(negative, on)
    pooled = _stacked(first, second, on, ("the positive table", "the negative table"))
    signs = np.repeat([POSITIVE, NEGATIVE], [len(first.rows), len(second.rows)])
    keys = [(name, row.tobytes()) for name, row in zip(pooled.rows.ids, pooled.values, strict=True)]
    negatives = set(keys[len(first.rows) :])
    if both := [key[0] for key in keys[: len(first.rows)] if key in negatives]:
        raise UserError(
            f"found {counted(len(both), on[:-1])} in both the positive and the negative table "
            f"({listing(map(repr, both))}); expected each in only one"
        )
    return Cases(by_case(pooled, on), on, {"positive": signs}).without_class_columns()


def _without(table: Table, titles: Set[str]) -> Table:
    kept = [title not in titles for title in table.columns.ids]
    return table if all(kept) else rearranged(table, None, np.flatnonzero(kept))


def _stacked(first: Table, second: Table, on: str, titles: tuple[str, str]) -> Table:
    """Put one table's cases under another's. Both have a row per case."""
    if list(first.columns.ids) != list(second.columns.ids):
        _check_features(first, second, on, titles)
        places = {name: place for place, name in enumerate(second.columns.ids)}
        second = rearranged(second, None, np.array([places[name] for name in first.columns.ids]))
    names = [*row_names(first.rows), *row_names(second.rows)]
    rows = Axis([*first.rows.ids, *second.rows.ids], {"NAME": names})
    return Table(np.vstack([first.values, second.values]), rows, first.columns, first.corner)


def _check_features(first: Table, second: Table, on: str, titles: tuple[str, str]) -> None:
    other = "arrays" if on == "genes" else "genes"
    counts = Counter(first.columns.ids), Counter(second.columns.ids)
    problems = []
    for title, own, others in zip(titles, counts, counts[::-1], strict=True):
        if alone := [name for name in own if name not in others]:
            problems.append(f"only in {title}: {listing(map(repr, alone))}")
        if repeated := [name for name, count in own.items() if count > 1]:
            problems.append(
                f"repeated in {title}, so matched only by order: {listing(map(repr, repeated))}"
            )
    if set(first.rows.ids) == set(second.rows.ids):
        problems.append(f"the tables have the same {on}, so perhaps classify on {other}")
    raise_together(f"to classify {on}, every table needs the same {other}:", problems)
