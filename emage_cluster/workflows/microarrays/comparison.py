"""Brown's study in one run: several methods on several classes, and the cases that stand out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from emage_cluster.arrays.classifiers import classifier
from emage_cluster.arrays.performance import measures
from emage_cluster.arrays.validation import cross_validate, stratified_folds
from emage_cluster.clustering.blas import one_blas_thread
from emage_cluster.core.arrays import Floats, Indices, Mask
from emage_cluster.core.limits import Limit
from emage_cluster.core.microarray_options import CompareOptions
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.threads import parallel_map
from emage_cluster.formats.output import Files, one_chunk
from emage_cluster.formats.report import Row, format_report
from emage_cluster.workflows.microarrays.cases import POSITIVE, UNKNOWN, Cases
from emage_cluster.workflows.microarrays.classification import MARKS
from emage_cluster.workflows.microarrays.training import Features, check_sizes

COLUMNS = {
    "performance": (
        "class", "method", "fp", "fn", "tp", "tn",
        "savings", "savings_sd", "accuracy", "roc_area", "average_precision",
    ),
    "misclassified": ("class", "id", "actual", "errors", "runs"),
    "predicted": ("class", "id", "votes", "methods"),
}  # fmt: skip

_PERSISTENT = 0.9  # the share of runs in which a case must be misclassified to be listed


@dataclass(frozen=True, eq=False)
class Comparison:
    """Three lists, each with its `COLUMNS`.

    Attributes
    ----------
    lists
        `performance`: each class and method, as means over the repeats.
        `misclassified`: the cases called wrongly in nine runs of ten, over all methods and repeats.
        `predicted`: the cases of unknown class that most methods call positive.
    """

    options: CompareOptions
    lists: dict[str, list[Row]]
    notes: list[str]

    def files(self) -> Files:
        """The result as text, by file name."""
        return {
            f"{name}.tsv": partial(one_chunk, format_report(COLUMNS[name], rows))
            for name, rows in self.lists.items()
        }


def compare_methods(
    cases: Cases, options: CompareOptions, names: Sequence[str] = (), progress: Progress = silent
) -> Comparison:
    """Cross-validate each method on the named classes, by default all, with shared folds."""
    cases = cases.measured().averaged()
    classes = {name: cases.classes[name] for name in map(cases.named, names or cases.classes)}
    Limit.CLASSES.check(len(classes))
    known = {name: cases.known(name) for name in classes}
    for name in classes:
        check_sizes(name, known[name], options, options.folds)
    features = Features(cases, options, progress)
    values = {method: features.for_method(method).values for method in options.methods}
    seeds = range(options.seed, options.seed + options.repeats)

    def run(task: tuple[str, str, int | None]) -> Floats:
        """A cross-validation or, without a seed, the scores of the cases of unknown class."""
        name, method, seed = task
        rows, positive, groups = known[name]
        training = values[method][rows]
        scorer = classifier(method, seed=options.seed if seed is None else seed)
        if seed is not None:
            folds = stratified_folds(positive, options.folds, seed, groups)
            return cross_validate(scorer, training, positive, folds)[0]
        unknown = values[method][classes[name] == UNKNOWN]
        return scorer(training, positive, unknown)[0] if len(unknown) else np.empty(0)

    tasks = list(product(classes, options.methods, [*seeds, None]))
    scores = {}
    with one_blas_thread():
        for done, (task, found) in enumerate(zip(tasks, parallel_map(run, tasks), strict=True), 1):
            scores[task] = found
            progress("Comparing methods", done, len(tasks))
    lists: dict[str, list[Row]] = {title: [] for title in COLUMNS}
    for name, signs in classes.items():
        runs = {method: [scores[name, method, seed] for seed in seeds] for method in values}
        calls = {method: scores[name, method, None] > 0 for method in values}
        for title, rows in {
            "performance": [_performance(method, runs[method], signs) for method in values],
            "misclassified": _misclassified(np.vstack([*runs.values()]), signs, cases.axis.ids),
            "predicted": _predicted(calls, signs, cases.axis.ids),
        }.items():
            lists[title] += [{"class": name, **row} for row in rows]
    return Comparison(options, lists, features.notes)


def _performance(method: str, runs: list[Floats], signs: Indices) -> Row:
    positive = signs[signs != UNKNOWN] == POSITIVE
    records = [measures(run, positive) for run in runs]
    means = {title: float(np.mean([record[title] for record in records])) for title in records[0]}
    savings = [record["savings"] for record in records]
    spread = float(np.std(savings, ddof=1)) if len(runs) > 1 else None
    return {"method": method, **means, "savings_sd": spread}


def _misclassified(runs: Floats, signs: Indices, ids: Sequence[str]) -> list[Row]:
    known = np.flatnonzero(signs)
    errors = np.count_nonzero((runs > 0) != (signs[known] == POSITIVE), axis=0)
    worst_first = np.argsort(-errors, kind="stable")
    return [
        {"id": ids[case], "actual": MARKS[signs[case]], "errors": count, "runs": len(runs)}
        for case, count in zip(known[worst_first], errors[worst_first].tolist(), strict=True)
        if count / len(runs) >= _PERSISTENT
    ]


def _predicted(calls: dict[str, Mask], signs: Indices, ids: Sequence[str]) -> list[Row]:
    unknown, votes = np.flatnonzero(signs == UNKNOWN), np.sum([*calls.values()], axis=0)
    return [
        {
            "id": ids[unknown[place]],
            "votes": int(votes[place]),
            "methods": [method for method in calls if calls[method][place]],
        }
        for place in np.argsort(-votes, kind="stable")
        if 2 * votes[place] > len(calls)
    ]
