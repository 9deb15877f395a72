"""Cluster 3.0's options: from the form, as the command's flags, and in words."""

from collections.abc import Mapping

from emage_cluster.core.cluster3_options import Cluster3Options, check_choice
from emage_cluster.core.errors import UserError
from emage_cluster.web import fields

ANALYSES = {
    "hierarchical": "Trees",
    "k-means": "k-means",
    "som": "Self-organising map",
    "pca": "Principal components",
    "none": "Adjust only",
}

_MEASURES = {"row_measure": "-g", "column_measure": "-e"}
_ADJUSTMENTS = {
    "log": "-l",
    "centre_rows": "-cg",
    "normalise_rows": "-ng",
    "centre_columns": "-ca",
    "normalise_columns": "-na",
}
# The fields that each analysis reads, with their flags. The form sends the others too.
_FIELDS = {
    "hierarchical": _MEASURES | {"linkage": "-m"},
    "k-means": _MEASURES | {"clusters": "-k", "starts": "-r", "seed": "--seed"},
    "som": _MEASURES | {"som": "-s", "som_width": "-x", "som_height": "-y", "seed": "--seed"},
    "pca": {},
    "none": {},
}


def options_of(form: Mapping[str, str]) -> Cluster3Options:
    """Read `analysis`, and the fields that it uses, which are named as the options are."""
    analysis = form.get("analysis", "hierarchical")
    check_choice(analysis, tuple(ANALYSES), "analysis")
    used = {name: form.get(name, "") for name in _ADJUSTMENTS | _FIELDS[analysis]}
    given = fields.options(Cluster3Options, used)
    given |= {
        "som": analysis == "som",
        "pca": form.get("pca", "rows") if analysis == "pca" else None,
    }
    options = Cluster3Options(**given)
    if options.analysis != analysis:
        missing = "number of clusters" if analysis == "k-means" else "measure for rows or columns"
        raise UserError(f"found no {missing}; choose one")
    return options


def flags_of(options: Cluster3Options) -> list[str]:
    """The flags of `emage-cluster cluster3` that mean these options."""
    flags, usual = [], Cluster3Options()
    for name, flag in (_ADJUSTMENTS | _FIELDS[options.analysis]).items():
        if (value := getattr(options, name)) != getattr(usual, name):
            flags += [flag] if value is True else [flag, str(value)]
    return flags + {"rows": ["-pg"], "columns": ["-pa"], None: []}[options.pca]


def title_of(options: Cluster3Options, table: str) -> str:
    """A result's name, which tells it from other runs on the same table."""
    details = [*dict.fromkeys(measure.key for measure in options.measures.values())]
    details += {
        "hierarchical": [f"{options.linkage} linkage"],
        "k-means": [f"k = {options.clusters}"],
        "som": [f"{options.som_width}×{options.som_height}"],
        "pca": [f"of {options.pca}"],
    }.get(options.analysis, [])
    details += ["adjusted"] * any(getattr(options, name) for name in _ADJUSTMENTS)
    return f"{ANALYSES[options.analysis]}: {', '.join([table, *details])}"
