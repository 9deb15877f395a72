"""The files of an analysis, the same on disk and from the site."""

from collections.abc import Callable, Sequence
from functools import cache

from emage_cluster.clustering.tree import Tree
from emage_cluster.core.arrays import Counts
from emage_cluster.formats.cdt import matrix_chunks, similarity_cdt_chunks, tree_chunks
from emage_cluster.formats.manifest import format_manifest
from emage_cluster.formats.newick import newick
from emage_cluster.formats.output import Files, one_chunk
from emage_cluster.formats.report import format_report
from emage_cluster.formats.volume import npy_bytes
from emage_cluster.spatial.similarity import similarity_millionths
from emage_cluster.store.analyses import LeftOut, get_region
from emage_cluster.store.assays import Assay
from emage_cluster.workflows.spatial.methods import methods_text
from emage_cluster.workflows.spatial.results import Result


def cluster3_files(
    similarity: str, matrix: Callable[[], Counts], members: Sequence[Assay], tree: Tree
) -> Files:
    """The matrix, and the three files that Cluster 3.0 would make from it."""
    ids, genes = [assay.id for assay in members], [assay.gene for assay in members]
    return {
        f"{similarity}.txt": lambda: matrix_chunks(matrix(), ids),
        f"{similarity}.cdt": lambda: similarity_cdt_chunks(matrix(), ids, genes, tree),
        f"{similarity}.gtr": lambda: tree_chunks(tree, "GENE"),
        f"{similarity}.atr": lambda: tree_chunks(tree, "ARRY"),
    }


def membership_file(members: Sequence[Assay], tree: Tree, clusters: int | None) -> Files:
    """Each assay's cluster, in tree order; no file without a number of clusters."""
    if clusters is None:
        return {}
    numbers = tree.membership(clusters).tolist()
    rows = [
        {"id": members[leaf].id, "gene": members[leaf].gene, "cluster": numbers[leaf]}
        for leaf in tree.order.tolist()
    ]
    return {"clusters.tsv": lambda: one_chunk(format_report(("id", "gene", "cluster"), rows))}


def analysis_files(result: Result, clusters: int | None = None) -> Files:
    """Every file of a stored analysis. None needs the database any more."""
    members, tree, patterns = result.members, result.tree, result.patterns
    name = result.analysis.options.similarity
    clusters = result.or_default(clusters)
    methods = methods_text(result, clusters)
    left_out = [entry._asdict() for entry in result.left_out]
    return {
        **cluster3_files(name, cache(lambda: similarity_millionths(patterns)), members, tree),
        f"{name}.nwk": lambda: one_chunk(newick(tree, [assay.id for assay in members])),
        **membership_file(members, tree, clusters),
        "left_out.tsv": lambda: one_chunk(format_report(LeftOut._fields, left_out)),
        "methods.txt": lambda: one_chunk(methods),
        **_inputs(result),
    }


def _inputs(result: Result) -> Files:
    """What the command in `methods.txt` reads."""
    files = {}
    if ids := result.analysis.options.ids:
        files["ids.tsv"] = lambda: one_chunk(format_manifest([{"id": each} for each in ids]))
    if (region := get_region(result.atlas.db, result.analysis)) is not None:
        files["region.npy"] = lambda: one_chunk(npy_bytes(region))
    return files
