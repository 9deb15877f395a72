"""An analysis as a paper's methods paragraph, and as the command that reproduces it."""

import shlex
from collections import Counter

from emage_cluster.core.errors import counted, listing
from emage_cluster.formats.manifest import THRESHOLDS
from emage_cluster.spatial.space import extent
from emage_cluster.workflows.spatial.results import Result

_SIMILARITIES = {
    "jaccard": "the Jaccard index (shared area over joint area)",
    "graded": "the graded Jaccard index (the sum of the lower level at each position over the sum "
    "of the higher, with weak 1, moderate 2 and strong 3, where both were examined)",
    "correlation": "Pearson's correlation of their levels over the template (weak 1, moderate 2 "
    "and strong 3, where both were examined)",
}
_CLUSTER3 = "as in Cluster 3.0 (de Hoon et al. 2004, Bioinformatics 20:1453)"
_WARD = (
    "Ward's linkage (Ward 1963, J. Am. Stat. Assoc. 58:236) on the square root of one minus their "
    "uncentred correlation"
)
_EMAGE = "This is the method of EMAGE (Armit et al. 2017, Dev. Biol. 423:1)."


def methods_text(result: Result, clusters: int | None = None) -> str:
    """The paragraph, a blank line and the command."""
    return f"{methods_paragraph(result, clusters)}\n\n{reproducing_command(result, clusters)}\n"


def methods_paragraph(result: Result, clusters: int | None = None) -> str:
    """The data, thresholds, exclusions, method, cut and sources, in prose."""
    analysis, options = result.analysis, result.analysis.options
    clusters = result.or_default(clusters)
    frame, noun = result.atlas.frame, options.noun
    *others, last = [level.label for level in options.chosen_levels]
    levels = f"{', '.join(others)} and {last} levels" if others else f"{last} level"
    linkage = f"uncentred correlation and {options.linkage} linkage, {_CLUSTER3}"
    linkage = _WARD if options.linkage == "ward" else linkage
    sentences = [
        f"Expression patterns were clustered with emage-cluster {analysis.release}, in the "
        f"{len(frame.shape)}-D space {analysis.space} ({extent(frame.shape)} voxels).",
        f"A pattern was the area annotated at the {levels}.",
        *_thresholds(result),
        *_scope(result),
        *(
            f"{counted(count, noun)} with {reason} {'was' if count == 1 else 'were'} left out."
            for reason, count in Counter(entry.reason for entry in result.left_out).items()
        ),
        f"Each pair of the {counted(analysis.member_count, noun)} was compared by "
        f"{_SIMILARITIES[options.similarity]}, rounded to six decimals.",
        f"The rows of that matrix were clustered by {linkage}.",
        *([_EMAGE] if options.preset == "emage" else []),
        f"The tree was cut into {counted(len(result.cut(clusters)), 'cluster')}.",
    ]
    note = result.atlas.space.note
    return " ".join(sentences) + (f" The data: {note}" if note else "")


def reproducing_command(result: Result, clusters: int | None = None) -> str:
    """The `analyse` command. Any `ids.tsv` or `region.npy` in it is among the analysis's files."""
    analysis, options = result.analysis, result.analysis.options
    words = ["emage-cluster", "analyse", "--space", analysis.space]
    words += ["--levels", ",".join(level.key for level in options.chosen_levels)]
    if options.preset:
        words += ["--preset", options.preset]
    else:
        words += ["--similarity", options.similarity, "--linkage", options.linkage]
    if options.genes:
        words.append(f"--genes={','.join(options.genes)}")
    if options.ids:
        words += ["--ids", "ids.tsv"]
    words += [f"--where={column}={v}" for column, values in options.where.items() for v in values]
    if options.min_size > 1:
        words += ["--min-size", str(options.min_size)]
    if options.per_gene:
        words.append("--per-gene")
    if analysis.region:
        words += ["--region", "region.npy", "--inside", "nonzero"]
    return shlex.join([*words, "--clusters", str(result.or_default(clusters)), "--out", "results"])


def _thresholds(result: Result) -> list[str]:
    atlas = result.atlas
    rows = [*result.members, *(atlas.assays[atlas.positions[out.id]] for out in result.left_out)]
    assays = [assay for row in rows for assay in atlas.sources_of(row)]
    cuts = Counter(assay.columns.get(THRESHOLDS) for assay in assays)
    if not any(cuts):
        return ["The levels were taken as annotated."]
    if len(cuts) == 1:
        return [f"The thresholds for weak, moderate and strong were {next(iter(cuts))}."]
    kinds = (f"{cut or 'as annotated'} ({counted(n, 'assay')})" for cut, n in cuts.most_common())
    return [f"The thresholds for weak, moderate and strong were {listing(kinds, 4)}."]


def _scope(result: Result) -> list[str]:
    options, region = result.analysis.options, result.analysis.region
    limits = ["a list of genes"] if options.genes else []
    if options.ids:
        limits.append(counted(len(options.ids), "chosen assay"))
    limits += [f"{column} {' or '.join(values)}" for column, values in options.where.items()]
    sentences = [f"The analysis was limited to {', and to '.join(limits)}."] if limits else []
    if region:
        sentences.append(f"Patterns were compared within a region of {region.size:,} voxels.")
    if options.per_gene:
        sentences.append(
            "Each gene was represented by the level that at least half of its stained assays "
            "reached at each position."
        )
    return sentences
