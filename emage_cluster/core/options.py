"""The options of a spatial analysis, for the command line, the site and Python alike."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from emage_cluster.core.errors import UserError, counted, listing
from emage_cluster.core.levels import EXPRESSED, Level, LevelChoice, choose_levels

SIMILARITIES = ("jaccard", "graded", "correlation")
LINKAGES = ("complete", "average", "single", "ward")

PRESETS: dict[str, dict[str, Any]] = {
    "emage": {"similarity": "jaccard", "linkage": "complete"},
    "recommended": {"similarity": "correlation", "linkage": "ward"},
}
"""EMAGE's method, and the one that best keeps replicates together; see docs/benchmarks.md."""

SEARCH_SIMILARITY = "correlation"
"""The similarity that best finds an assay's replicates; see docs/benchmarks.md."""


FIGURE_WIDTH = 180
"""In millimetres: a journal's full page."""


def one_of(choices: Sequence[str], given: str, where: str) -> str:
    """Check a choice, in any letter case."""
    if str(given).lower() not in choices:
        raise UserError(f"found {given!r}; expected one of {', '.join(choices)}", where=where)
    return given.lower()


@dataclass(frozen=True)
class AnalysisOptions:
    """How to cluster a space. The defaults are EMAGE's method on every assay.

    Attributes
    ----------
    levels
        The levels that count as expression, as names or as one comma-separated string.
    genes, ids
        Keep only these genes, or only these assays.
    where
        Keep only assays that have one of the given values in each named manifest column.
    min_size
        Leave out patterns of fewer voxels.
    per_gene
        Cluster each gene's consensus, not each assay.
    """

    levels: LevelChoice = EXPRESSED
    similarity: str = "jaccard"
    linkage: str = "complete"
    genes: Sequence[str] = ()
    ids: Sequence[str] = ()
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)
    min_size: int = 1
    per_gene: bool = False

    def __post_init__(self) -> None:
        if self.min_size < 1:
            raise UserError(f"found {self.min_size}; expected 1 or more", where="min_size")
        # One spelling for each meaning, so that equal options name the same stored analysis.
        for name, value in {
            "levels": choose_levels(self.levels),
            "similarity": one_of(SIMILARITIES, self.similarity, "similarity"),
            "linkage": one_of(LINKAGES, self.linkage, "linkage"),
            "min_size": int(self.min_size),
            "per_gene": bool(self.per_gene),
            "genes": _names(self.genes),
            "ids": _names(self.ids),
            "where": {column: _names(self.where[column]) for column in sorted(self.where)},
        }.items():
            object.__setattr__(self, name, value)

    @classmethod
    def from_preset(cls, preset: str, **options: Any) -> "AnalysisOptions":
        """A preset's similarity and linkage, with any other options."""
        return cls(**PRESETS[one_of(list(PRESETS), preset, "preset")] | options)

    @property
    def preset(self) -> str | None:
        """The preset that has this similarity and linkage, if any."""
        method = {"similarity": self.similarity, "linkage": self.linkage}
        return next((name for name, its in PRESETS.items() if its == method), None)

    @property
    def chosen_levels(self) -> tuple[Level, ...]:
        """The levels, strongest first."""
        return choose_levels(self.levels)

    @property
    def noun(self) -> str:
        """What a leaf of the tree is."""
        return "gene" if self.per_gene else "assay"

    def changed(self) -> dict[str, Any]:
        """The options that differ from the defaults, as JSON values for the constructor.

        This is what is stored, so an option added later leaves stored analyses as they are.
        """
        plain = AnalysisOptions()
        values = {
            option.name: getattr(self, option.name)
            for option in fields(self)
            if getattr(self, option.name) != getattr(plain, option.name)
        }
        if "levels" in values:
            values["levels"] = [level.key for level in self.chosen_levels]
        return values

    def describe(self) -> str:
        """A short title: the method, the levels, and any subset."""
        return f"{self.method} · {self.scope}"

    @property
    def method(self) -> str:
        """The similarity and linkage, in a word or two."""
        names = {"emage": "EMAGE", "recommended": "Recommended"}
        return names.get(self.preset or "", f"{self.similarity}, {self.linkage} linkage")

    @property
    def scope(self) -> str:
        """What is clustered, in a few words."""
        parts = [" + ".join(level.label for level in self.chosen_levels)]
        if self.per_gene:
            parts.append("one row per gene")
        if self.genes:
            parts.append(f"genes {listing(self.genes, 3)}")
        if self.ids:
            parts.append(counted(len(self.ids), "chosen assay"))
        parts += [f"{column} = {listing(values, 3)}" for column, values in self.where.items()]
        if self.min_size > 1:
            parts.append(f"{self.min_size:,} voxels or more")
        return " · ".join(parts)


def _names(names: Iterable[str]) -> tuple[str, ...]:
    is_one = isinstance(names, str) or not isinstance(names, Iterable)
    return (str(names),) if is_one else tuple(sorted(set(map(str, names))))
