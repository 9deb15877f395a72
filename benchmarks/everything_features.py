"""What `benchmarks.everything` times: each feature in Python, as a command and on the site."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import emage_cluster as ec
from benchmarks import everything_inputs as inputs


class Feature(NamedTuple):
    """One piece of work, asked for in three ways."""

    name: str
    python: Callable
    """Takes an open database."""
    command: str
    web: str = ""
    """Requests, split by `;`. One with fields is a POST, in which `@` marks a file."""
    most: int | None = 5
    """The small command's target, if any, in multiples of importing NumPy and SciPy."""


def _on_result(work):
    def call(db):
        with ec.open_result(db, 1) as result:
            work(result)

    return call


def _table(name="table.tsv"):
    return ec.read_table(name)[0]


def _known():
    return ec.read_cases(ec.CaseFiles(table="known.tsv", classes="class.txt"), "genes")


def _files(pattern):
    return sorted(Path().glob(pattern))


def _cluster3(name, flags, analysis, **options):
    fields = " ".join(f"{key}={value}" for key, value in options.items())
    return Feature(
        f"cluster3 {name}",
        lambda db: ec.run_cluster3("table.tsv", ec.Cluster3Options(**options), "out"),
        f"cluster3 -f table.tsv -u out {flags}",
        f"/tables files=@table.tsv; /tables/2/cluster3 analysis={analysis} {fields}",
    )


def _classify(method):
    return Feature(
        f"classify {method}",
        lambda db: ec.classify(_known(), ec.ClassifyOptions(method=method), cross_validated=True),
        f"classify --table known.tsv --classes class.txt --cross-validate --method {method}",
        f"/microarrays/classify table_file=@known.tsv classes_file=@class.txt method={method}",
        most=8,
    )


_PATTERNS = [
    Feature(
        "import",
        lambda db: ec.import_manifest(db, "manifest.tsv", "new"),
        "import manifest.tsv --space new",
        "/patterns files=@upload.zip",
    ),
    Feature(
        "analyse",
        lambda db: ec.analyse(db, "lab"),
        "analyse --space lab",
        "/spaces/lab/cluster preset=emage",
    ),
    Feature(
        "analyse recommended per gene",
        lambda db: ec.analyse(
            db, "lab", ec.AnalysisOptions.from_preset("recommended", per_gene=True)
        ),
        "analyse --space lab --preset recommended --per-gene",
        "/spaces/lab/cluster preset=recommended per_gene=yes",
    ),
    Feature(
        "clusters",
        _on_result(lambda result: ec.describe_clusters(result, 12)),
        "clusters 1 --clusters 12",
        "/api/analyses/1/trust?clusters=12",
    ),
    Feature("similar", lambda db: ec.similar(db, "A1"), "similar A1", "/api/similar?name=A1"),
    Feature(
        "region",
        lambda db: ec.search_region(db, "lab", ec.read_region(db, "lab", *_files("gene0_1.*"))),
        "region gene0_1.* --space lab",
        '/api/spaces/lab/region {"name":"A1"}',
    ),
    Feature(
        "territories",
        lambda db: ec.territories(db, "lab", 8),
        "territories --space lab --count 8",
        "/api/spaces/lab/territories?count=8",
    ),
    Feature(
        "list genes",
        lambda db: ec.list_genes(db, "lab"),
        "list genes --space lab",
        "/api/spaces/lab/genes",
    ),
    Feature(
        "heatmap",
        _on_result(lambda result: ec.heat_map_file(result, None, "png", ec.View())),
        "heatmap 1 --out out.png",
        "/analyses/1/heatmap.png",
    ),
    Feature(
        "figure tree",
        _on_result(lambda result: ec.tree_figure(result, "svg", 12)),
        "figure tree 1 --clusters 12 --out out.svg",
        "/analyses/1/tree.svg?clusters=12",
    ),
    Feature(
        "figure territories",
        lambda db: ec.territory_figure(ec.territories(db, "lab", 8), "svg"),
        "figure territories --space lab --count 8 --out out.svg",
        "/spaces/lab/territories/figure.svg?count=8",
    ),
    Feature(
        "figure grid",
        _on_result(lambda result: ec.grid_figure(result, "svg", "NODE99X")),
        "figure grid 1 --branch NODE99X --out out.svg",
        "/analyses/1/grid.svg?branch=NODE99X",
    ),
    Feature(
        "export analysis",
        lambda db: ec.export_analysis(db, 1, "out"),
        "export analysis 1 --out out",
        "/analyses/1/files.zip",
    ),
    Feature(
        "export space", lambda db: ec.export_space(db, "lab", "out"), "export space lab --out out"
    ),
]

_VOLUMES = [feature._replace(name=f"{feature.name}, 3-D") for feature in _PATTERNS]

_CATALOGUE = [
    Feature("list spaces", ec.list_spaces, "list spaces", "/api/spaces"),
    Feature("list assays", ec.list_assays, "list assays", "/api/spaces/lab/assays"),
    Feature("list analyses", ec.list_analyses, "list analyses", "/api/analyses"),
    Feature("methods", _on_result(ec.methods_paragraph), "methods 1", "/api/analyses/1/methods"),
    Feature(
        "export assays",
        lambda db: ec.export_assays(db, ["A1"], "out"),
        "export assays A1 --out out",
    ),
    Feature("remove assays", lambda db: ec.remove_assays(db, ["A1"]), "remove assays A1"),
    Feature("remove analysis", lambda db: ec.remove_analysis(db, 1), "remove analysis 1"),
    Feature("remove space", lambda db: ec.remove_space(db, "lab"), "remove space lab --yes"),
]

_TABLES = [
    _cluster3("tree", "-g 2 -m a", "hierarchical", row_measure=2, linkage="average"),
    _cluster3("k-means", "-g 7 -k 10", "k-means", row_measure=7, clusters=10),
    _cluster3("SOM", "-g 7 -s", "som", row_measure=7, som=True),
    _cluster3("PCA", "-pg", "pca", pca="rows"),
    Feature(
        "transform knn",
        lambda db: ec.transform_table(_table("gaps.tsv"), ec.Preparation(fill="knn")),
        "transform gaps.tsv --fill knn",
        "/microarrays/transform table_file=@gaps.tsv fill=knn",
    ),
    Feature(
        "kmeans",
        lambda db: ec.kmeans_table(_table(), ec.KMeansOptions(clusters=10)),
        "kmeans table.tsv -k 10",
        "/microarrays/kmeans table_file=@table.tsv clusters=10",
    ),
    Feature(
        "pca",
        lambda db: ec.pca_table(_table(), ec.PcaOptions()),
        "pca table.tsv",
        "/microarrays/pca table_file=@table.tsv",
    ),
    *map(_classify, ["pda", "svm-radial", "auto"]),
    Feature(
        "compare-methods",
        lambda db: ec.compare_methods(_known(), ec.CompareOptions(repeats=1)),
        "compare-methods --table known.tsv --classes class.txt --repeats 1",
        "/microarrays/compare table_file=@known.tsv classes_file=@class.txt repeats=1",
        most=8,
    ),
    Feature(
        "view",
        lambda db: ec.export_table(ec.view_table("known.tsv"), "out.png"),
        "view known.tsv --out out.png",
        "/tables files=@known.tsv; /tables/2/cluster3 analysis=hierarchical row_measure=2 "
        "column_measure=2; /tables/3/view/export.png",
    ),
    Feature(
        "import-points",
        lambda db: ec.import_points(
            db, "table.tsv", "places.tsv", "new", ec.PointOptions([1], thresholds=[1])
        ),
        "import-points table.tsv places.tsv --space new --voxel-size 1 --thresholds 1",
        "/points values=@table.tsv positions=@places.tsv space=new voxel_size=1 cuts=1",
    ),
]

_COMPENDIUM = [
    Feature(
        "compendium add",
        lambda db: ec.add_datasets(db, _files("new*.tsv")),
        "compendium add new*.tsv",
        "/compendium/datasets files=@upload.zip",
    ),
    Feature(
        "compendium search",
        lambda db: ec.search_compendium(db, "g0 g20 g40"),
        "compendium search g0 g20 g40",
        "/api/compendium/search?q=g0+g20+g40",
    ),
    Feature(
        "compendium coverage",
        lambda db: ec.functional_coverage(db),
        "compendium coverage",
        "/api/compendium/coverage",
    ),
    Feature(
        "compendium evaluate",
        lambda db: ec.evaluate_search(db, options=ec.EvaluationOptions(["spell"], [5], 5)),
        "compendium evaluate --method spell --sizes 5 --queries 5",
        "/compendium/evaluation methods=spell sizes=5 queries=5",
    ),
    Feature(
        "genes enrich",
        lambda db: ec.enrichment(
            db, *(Path(name).read_text().split() for name in ("list.txt", "genes.txt"))
        ),
        "genes enrich list.txt --background genes.txt",
        "/api/compendium/search/enrichment?q=g1+g21+g41",
    ),
    Feature("compendium list", ec.list_datasets, "compendium list", "/api/compendium/datasets"),
    Feature(
        "compendium show",
        lambda db: ec.dataset_table(db, "stored0"),
        "compendium show stored0",
        "/api/compendium/dataset/values.pcl?name=stored0",
    ),
    Feature(
        "compendium remove",
        lambda db: ec.remove_datasets(db, "stored0"),
        "compendium remove stored0",
    ),
]

_GENES = [
    Feature(
        "genes go",
        lambda db: ec.load_go(db, "genes.gaf", "terms.obo"),
        "genes go genes.gaf terms.obo",
    ),
    Feature("genes gmt", lambda db: ec.load_gmt(db, "sets.gmt"), "genes gmt sets.gmt"),
    Feature("genes names", lambda db: ec.load_gene_names(db, "names.tsv"), "genes names names.tsv"),
    Feature("genes list", ec.list_gene_sets, "genes list", "/api/compendium/sets"),
    Feature("genes remove", lambda db: ec.remove_gene_sets(db, "stored"), "genes remove stored"),
]

_EXAMPLES = [
    Feature("example", ec.import_example, "example", most=None),
    Feature("compendium example", ec.import_compendium_example, "compendium example", most=None),
]

_PHOTOGRAPHS = [
    Feature(
        "template",
        lambda db: ec.make_template("gene0_1.jpg"),
        "template gene0_1.jpg --out out.png",
    ),
    Feature(
        "map",
        lambda db: ec.map_photographs(db, ec.read_batch(_files("*.jpg"), ec.Staining()), "eggs"),
        "map *.jpg --space eggs",
        "/photographs files=@upload.zip; /photographs/2/template space=eggs;"
        "/photographs/2/store all=yes",
    ),
]

FEATURES = {
    inputs.patterns: _PATTERNS + _CATALOGUE,
    inputs.changed: [Feature("refresh", lambda db: ec.analyse_again(db, 1), "refresh")],
    inputs.volumes: _VOLUMES,
    inputs.tables: _TABLES,
    inputs.compendium: _COMPENDIUM,
    inputs.ontology: _GENES,
    inputs.photographs: _PHOTOGRAPHS,
    inputs.nothing: _EXAMPLES,
}
"""By the function that makes their inputs."""
