"""What every classifier needs before it is trained: complete features, and enough cases."""

import numpy as np

from emage_cluster.arrays.classifiers import BROWNS_METHODS
from emage_cluster.core.errors import UserError
from emage_cluster.core.microarray_options import LEAVE_ONE_OUT, CaseOptions, Folds
from emage_cluster.core.progress import Progress
from emage_cluster.core.table import Table
from emage_cluster.workflows.microarrays.cases import Cases, Known
from emage_cluster.workflows.microarrays.preparation import USUAL_FILL, by_case, transform_table


class Features:
    """The pooled table, transformed once and without the classes, for any method to use."""

    def __init__(self, cases: Cases, options: CaseOptions, progress: Progress) -> None:
        if cases.on != options.on:
            raise UserError(f"found {options.on}, but the classes are of {cases.on}", where="on")
        self._options, self._progress = options, progress
        self._prepared = transform_table(cases.table, options, progress)
        self._by_fill: dict[str, Table] = {}
        self.notes = [*cases.notes, *self._prepared.notes]

    def for_method(self, method: str) -> Table:
        """A row per case, without gaps. Brown's methods take zero for those that are left."""
        fill = "zero" if method in BROWNS_METHODS else USUAL_FILL
        if fill not in self._by_fill:
            complete = self._prepared.complete(fill, self._options.neighbours, self._progress)
            users = "Brown's methods" if fill == "zero" else "pda and auto"
            for note in complete.notes[len(self._prepared.notes) :]:
                self.notes.append(f"{note[:-1]}, as is usual for {users}.")
            self._by_fill[fill] = by_case(complete.table, self._options.on)
        return self._by_fill[fill]


def check_sizes(name: str, known: Known, options: CaseOptions, folds: Folds | None) -> None:
    """Refuse a class too small to learn from or, given folds, to leave some of out."""
    count = len(np.unique(known.groups))
    noun = options.on if count == len(known.groups) else "distinct IDs"
    sizes = [len(np.unique(known.groups[side])) for side in (known.positive, ~known.positive)]
    if min(sizes) < (least := 1 if folds is None else 2):
        raise UserError(
            f"found {sizes[0]:,} positive and {sizes[1]:,} negative {noun}; "
            f"expected at least {least} of each",
            where=f"class {name!r}",
        )
    if folds and folds != LEAVE_ONE_OUT and int(folds) > count:
        problem = f"found {folds:,}; expected at most {count:,}, the number of {noun}"
        raise UserError(problem, where="folds")
