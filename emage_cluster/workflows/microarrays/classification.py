"""Learning a class from known cases, and scoring others or, by cross-validation, the same ones."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from emage_cluster.arrays.classifiers import classifier
from emage_cluster.arrays.discriminant import Scatter
from emage_cluster.arrays.performance import Confusion, Curves, confusion, curves, measures
from emage_cluster.arrays.validation import cross_validate, stratified_folds
from emage_cluster.clustering.blas import one_blas_thread
from emage_cluster.core.arrays import Floats, Indices, Mask
from emage_cluster.core.errors import UserError, counted, listing
from emage_cluster.core.microarray_options import ClassifyOptions
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.table import Table
from emage_cluster.formats.output import Files, one_chunk
from emage_cluster.formats.report import Row, format_report
from emage_cluster.workflows.microarrays.cases import NEGATIVE, POSITIVE, UNKNOWN, Cases
from emage_cluster.workflows.microarrays.training import Features, check_sizes

SCORE_COLUMNS = ("id", "score", "predicted", "actual")
MARKS = {POSITIVE: "+", NEGATIVE: "-", UNKNOWN: None}

_FEATURES_SHOWN = 20


@dataclass(frozen=True, eq=False)
class Classification:
    """Scores for one class.

    Attributes
    ----------
    cases
        The prepared table, with a row per case.
    signs : shape (cases,)
        What was known: `POSITIVE`, `NEGATIVE` or `UNKNOWN`.
    scored, scores
        The cases that were scored, best first, and their scores. Above 0 is positive.
    actual : shape (scored,)
        Their true signs, where known.
    strengths : shape (features,)
        The penalised discriminant's weight times the pooled deviation, whatever the method.
    """

    options: ClassifyOptions
    name: str
    cases: Table
    signs: Indices
    scored: Indices
    scores: Floats
    strengths: Floats
    notes: list[str]
    actual: Indices

    @property
    def is_cross_validated(self) -> bool:
        """Whether the scored cases are the training cases."""
        return bool(self.signs[self.scored].all())

    @property
    def is_checked(self) -> bool:
        """Whether the scored cases include known ones of each kind, so errors can be measured."""
        return POSITIVE in self.actual and NEGATIVE in self.actual

    @property
    def confusion(self) -> Confusion:
        """Of the scored cases whose class is known."""
        return confusion(*self._checked())

    @property
    def curves(self) -> Curves:
        """Of the scored cases whose class is known."""
        return curves(*self._checked())

    @property
    def best_features(self) -> Indices:
        """The twenty most predictive, the strongest first."""
        return self._ranked_features()[:_FEATURES_SHOWN]

    def rows(self) -> list[Row]:
        """`SCORE_COLUMNS` for each scored case, best first."""
        return [
            {
                "id": self.cases.rows.ids[case],
                "score": score,
                "predicted": MARKS[POSITIVE if score > 0 else NEGATIVE],
                "actual": MARKS[sign],
            }
            for case, score, sign in zip(
                self.scored.tolist(), self.scores.tolist(), self.actual.tolist(), strict=True
            )
        ]

    def performance(self) -> dict[str, float]:
        """The measures of error, by name."""
        return measures(*self._checked())

    def files(self) -> Files:
        """The result as text, by file name."""
        ids, strengths = self.cases.columns.ids, self.strengths.tolist()
        tables: dict[str, list[Row]] = {
            "scores.tsv": self.rows(),
            "features.tsv": [
                {"id": ids[at], "strength": strengths[at]} for at in self._ranked_features()
            ],
        }
        if self.is_checked:
            points = np.transpose(self.curves).tolist()
            tables["performance.tsv"] = [self.performance()]
            tables["curves.tsv"] = [dict(zip(Curves._fields, row, strict=True)) for row in points]
        return {
            name: partial(one_chunk, format_report([*rows[0]], rows))
            for name, rows in tables.items()
        }

    def _ranked_features(self) -> Indices:
        return np.argsort(-np.abs(self.strengths), kind="stable")

    def _checked(self) -> tuple[Floats, Mask]:
        if not self.is_checked:
            raise UserError(
                "the tested cases' classes are unknown; cross-validate to measure errors"
            )
        known = self.actual != UNKNOWN
        return self.scores[known], self.actual[known] == POSITIVE


def classify(
    cases: Cases,
    options: ClassifyOptions,
    name: str | None = None,
    *,
    cross_validated: bool = False,
    progress: Progress = silent,
) -> Classification:
    """Learn the class `name`, and score the test table's cases or else those of unknown class.

    With `cross_validated`, score the known cases instead. The name can be left out where there is
    one class, or two, of which the smaller is then the positive one.
    """
    cases = cases.measured().averaged()
    features = Features(cases, options, progress)
    if name is None:
        name = _obvious_class(cases, features.notes)
    signs, known = cases.classes[name := cases.named(name)], cases.known(name)
    check_sizes(name, known, options, options.folds if cross_validated else None)
    scored = known.cases if cross_validated else _to_score(cases, signs)
    table, positive = features.for_method(options.method), known.positive
    training = table.values[known.cases]
    scorer = classifier(options.method, options.penalty, options.seed)
    with one_blas_thread():
        scatter = Scatter(training, positive)
        strengths = scatter.penalised(options.penalty).weights * scatter.deviations
    if not cross_validated:
        scores, *choices = scorer(training, positive, table.values[scored])
    else:
        folds = stratified_folds(positive, options.folds, options.seed, known.groups)
        if options.penalty is not None and folds.max() + 1 == len(folds):
            scores, choices = scatter.left_out_scores(options.penalty), []
        else:
            scores, choices = cross_validate(scorer, training, positive, folds, progress)
    notes = features.notes
    if any(choices):
        notes.append(_choices_note(choices, cases.on))
    order = np.argsort(-scores, kind="stable")
    actual = (signs if cross_validated else cases.withheld.get(name, signs))[scored[order]]
    return Classification(
        options, name, table, signs, scored[order], scores[order], strengths, notes, actual
    )


def _to_score(cases: Cases, signs: Indices) -> Indices:
    scored = np.flatnonzero(signs == UNKNOWN) if cases.tested is None else cases.tested
    if not len(scored):
        raise UserError(
            f"found no {cases.on} of unknown class to score; "
            "give a test table (--test), or cross-validate (--cross-validate)"
        )
    return scored


def _choices_note(choices: list[str], on: str) -> str:
    if len(choices) == 1:
        return f"Chosen from the training {on}: {choices[0]}."
    commonest = Counter(choices).most_common(3)
    parts = [f"{choice} in {counted(count, 'fold')}" for choice, count in commonest]
    if rest := len(choices) - sum(count for _, count in commonest):
        parts.append(f"others in {counted(rest, 'fold')}")
    return f"Each fold chose from its own training {on}: {'; '.join(parts)}."


def _obvious_class(cases: Cases, notes: list[str]) -> str:
    names, signs = list(cases.classes), list(cases.classes.values())
    if len(names) == 1:
        return names[0]
    if len(names) == 2 and (signs[0] == -signs[1]).all():
        negative, positive = names if signs[0].sum() >= 0 else names[::-1]
        notes.append(f"{positive} is the positive class, and {negative} the negative.")
        return positive
    found = listing(map(repr, names), 20)
    raise UserError(f"found the classes {found}; choose one as the positive class (--class)")
