"""The microarray analyses, and their options as read from a form whose fields are named alike."""

from itertools import zip_longest
from typing import NamedTuple

from werkzeug.datastructures import MultiDict

from emage_cluster.core import microarray_options as options
from emage_cluster.core.errors import UserError
from emage_cluster.jobs.microarrays import Inputs
from emage_cluster.web import fields
from emage_cluster.web.arguments import is_on
from emage_cluster.web.arrivals import arrivals

Form = MultiDict[str, str]


class Analysis(NamedTuple):
    """`example` is the form as filled in for Golub's table."""

    title: str
    summary: str
    options: type[options.Preparation]
    example: dict[str, str]

    @property
    def has_classes(self) -> bool:
        """Whether it learns from cases of known class."""
        return self.options in (options.ClassifyOptions, options.CompareOptions)


ANALYSES = {
    "classify": Analysis(
        "Classify",
        "Learn a class of genes or arrays from known cases, and score others.",
        options.ClassifyOptions,
        {"on": "arrays", "scored": "known"},
    ),
    "compare": Analysis(
        "Compare classifiers",
        "Cross-validate several methods on several classes, and list the cases that stand out.",
        options.CompareOptions,
        {"on": "arrays", "names": "AML"},
    ),
    "kmeans": Analysis(
        "k-means",
        "Sort genes or arrays into clusters, and see which stand best for each.",
        options.KMeansOptions,
        {"clusters": "6", "step": "row-normalise"},
    ),
    "pca": Analysis(
        "Principal components",
        "Plot genes or arrays along the directions in which they vary most.",
        options.PcaOptions,
        {"on": "arrays"},
    ),
    "transform": Analysis(
        "Fill and transform",
        "Fill missing cells, and normalise, rank, clip or log the values.",
        options.Preparation,
        {"step": "row-normalise"},
    ),
}


def options_of(analysis: Analysis, form: Form) -> options.Preparation:
    """Read the fields that an analysis uses. An empty one takes its default."""
    is_penalised = form.get("method", "pda") == "pda"  # otherwise its field is hidden, but sent
    sent = {name: text for name, text in form.items() if name != "penalty" or is_penalised}
    if is_on(form.get("leave_one_out", "")):
        sent["folds"] = options.LEAVE_ONE_OUT
    given = fields.options(analysis.options, sent)
    steps = zip_longest(*map(form.getlist, ("step", "low", "high")), fillvalue="")
    given["steps"] = [
        f"clip:{low},{high}" if step == "clip" else step for step, low, high in steps if step
    ]
    if analysis.options is options.CompareOptions and {"methods", "chooses_methods"} & set(form):
        given["methods"] = form.getlist("methods")
    if analysis.options is options.KMeansOptions and "clusters" not in given:
        raise UserError("found no number of clusters; choose one")
    return analysis.options(**given)


def files_needed(analysis: Analysis, form: Form) -> list[str]:
    """The inputs that the form's choices call for. It sends those that they hide too."""
    if not analysis.has_classes:
        return ["table"]
    test = ["test"] * (form.get("scored") == "test")
    if form.get("source") == "pair":
        return ["positive", "negative", *test]
    has_file = form.get("classes") or arrivals("classes_file")
    needs_file = has_file or not form.get("class_column", "").strip()
    return ["table", *["classes"] * bool(needs_file), *test]


def inputs_of(analysis: Analysis, form: Form) -> Inputs:
    """What to analyse, once each of `files_needed` holds the number of an entry."""
    entries = {field: int(form[field]) for field in files_needed(analysis, form)}
    typed = form.get("names", "") if "table" in entries else ""
    names = typed.split(",") if analysis.options is options.CompareOptions else [typed]
    return Inputs(
        **entries,
        class_column=form.get("class_column", "").strip() or None,
        names=[name.strip() for name in names if name.strip()],
        cross_validated=form.get("scored", "known") == "known",
    )
