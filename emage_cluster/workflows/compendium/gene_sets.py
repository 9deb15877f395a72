"""Loading gene names and gene sets, and testing a list of genes against them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from emage_cluster.compendium.gene_sets import Enriched, GeneSets, enriched
from emage_cluster.compendium.genes import Gene, GeneNames, pair_genes
from emage_cluster.compendium.ontology import propagate
from emage_cluster.core.cache import remembered
from emage_cluster.core.errors import NotFoundError, UserError, listing
from emage_cluster.formats.gene_names import read_gene_names
from emage_cluster.formats.gmt import read_gmt
from emage_cluster.formats.ontology import read_gaf, read_obo
from emage_cluster.formats.table import read_names
from emage_cluster.formats.table.files import FilePath
from emage_cluster.store import genes as stored
from emage_cluster.store.database import Database, reading, writing
from emage_cluster.store.genes import Collection
from emage_cluster.store.revisions import revision

_ASPECTS = {
    "biological_process": "process",
    "cellular_component": "component",
    "molecular_function": "function",
}
_LEAST_SHARE = 0.25  # of the genes in common, below which sets are taken for another organism's
_MEASUREMENT = re.compile(r"[-−]\d+|[-−]?\d*\.\d+([eE][-+]?\d+)?")  # 7157 can be an Entrez ID
_MOST_STRAYS = 0.1


class LoadedSets(NamedTuple):
    """What was stored, and the annotated terms that the ontology calls obsolete or lacks."""

    collections: list[Collection]
    obsolete: Sequence[str] = ()
    unknown: Sequence[str] = ()


class BoundSets(NamedTuple):
    """A collection's name, and its sets over the genes that were asked about."""

    collection: str
    sets: GeneSets


def load_gene_names(db: Database, path: FilePath) -> int:
    """Store a table of names in place of any earlier one, and count its genes."""
    genes = read_gene_names(path)
    with writing(db):
        stored.replace_gene_names(db, genes)
    return len(genes)


def load_go(db: Database, gaf: FilePath, obo: FilePath, name: str = "go") -> LoadedSets:
    """Store GO's three aspects as `go-process`, `go-component` and `go-function`."""
    namespaces, obsolete, unknown = propagate(read_gaf(gaf), read_obo(obo))
    if not namespaces:
        raise UserError(
            f"found none of its terms ({listing([*unknown, *obsolete], 3)}) in {Path(obo).name}",
            where=Path(gaf).name,
        )
    named = {
        f"{name}-{_ASPECTS.get(namespace, namespace)}" if namespace else name: sets
        for namespace, sets in namespaces.items()
    }
    return LoadedSets(_store(db, named, f"{Path(gaf).name}, {Path(obo).name}"), obsolete, unknown)


def load_gmt(db: Database, path: FilePath, name: str | None = None) -> LoadedSets:
    """Store a GMT file's sets, by default under the file's name."""
    name = name or Path(Path(path).name.removesuffix(".gz")).stem
    return LoadedSets(_store(db, {name: read_gmt(path)}, Path(path).name))


def _store(db: Database, collections: dict[str, GeneSets], source: str) -> list[Collection]:
    if unfit := [name for name in collections if "/" in name or not name.strip(". ")]:
        raise UserError(
            f"found {unfit[0]!r}; expected a word or two, without a slash", where="name"
        )
    with writing(db):
        for name, sets in collections.items():
            stored.put_collection(db, name, source, sets)
        return [each for each in stored.find_collections(db) if each.name in collections]


def list_gene_sets(db: Database) -> list[Collection]:
    """Every collection of gene sets."""
    return stored.find_collections(db)


def remove_gene_sets(db: Database, name: str) -> None:
    """Delete a collection."""
    with writing(db):
        stored.delete_collection(db, name)


def gene_names(db: Database) -> GeneNames:
    """The stored table of names, which may be empty."""
    key = "gene names", revision(db, "gene_names")
    return remembered(key, lambda: GeneNames(stored.get_gene_names(db)))


def gene_sets(db: Database, collection: str) -> GeneSets:
    """A collection over its own genes."""
    key = "gene sets", revision(db, "gene_sets"), collection
    return remembered(key, lambda: stored.get_gene_sets(db, collection))


def sets_among(db: Database, genes: Sequence[Gene], collection: str | None) -> BoundSets | None:
    """A collection over some genes: the one named, or else the one that lists most of them.

    None if no collection is named and none seems to be of these genes' organism.
    """
    if collection is None:
        counts = {}
        for name in stored.collection_names(db):
            theirs = gene_sets(db, name).genes
            shared = len(pair_genes(genes, GeneNames(theirs)))
            if shared >= max(1, _LEAST_SHARE * min(len(genes), len(theirs))):
                counts[name] = shared
        if not counts:
            return None
        collection = max(counts, key=counts.__getitem__)
    return BoundSets(collection, gene_sets(db, collection).among(genes))


def background_sets(
    db: Database, background: Iterable[str], collection: str | None = None
) -> BoundSets | None:
    """`sets_among` for genes given by name, numbered in sorted order. It is remembered."""
    names = tuple(sorted(set(background)))

    def bind() -> BoundSets | None:
        known = gene_names(db)
        genes = [Gene(name) for name in names]
        for ours, theirs in pair_genes(genes, known).items():
            gene = known[theirs]
            genes[ours] = Gene(gene.id, names[ours], (gene.symbol, *gene.aliases))
        return sets_among(db, genes, collection)

    with reading(db):
        revisions = revision(db, "gene_names"), revision(db, "gene_sets")
        return remembered(("background", revisions, collection, names), bind)


def read_gene_list(path: FilePath) -> list[str]:
    """The names in a file. A whole table is refused, as its values would count as genes."""
    names = read_names(path)
    values = [name for name in names if _MEASUREMENT.fullmatch(name)]
    if len(values) > _MOST_STRAYS * len(names):
        raise UserError(
            f"found numbers ({listing(values, 3)}); expected only the names of genes. "
            "Of a table, keep just the column of IDs",
            where=Path(path).name,
        )
    return names


def enrichment(
    db: Database,
    genes: Iterable[str],
    background: Iterable[str],
    collection: str | None = None,
    most_q: float = 0.05,
) -> list[Enriched]:
    """The gene sets in which `genes` are enriched, among the `background` they were drawn from.

    The test is hypergeometric, with Benjamini and Hochberg's q. A repeated name counts once, and
    every gene must be spelt as in the background.
    """
    numbers = {name: number for number, name in enumerate(sorted(set(background)))}
    listed = list(dict.fromkeys(genes))
    if strangers := [name for name in listed if name not in numbers]:
        raise UserError(f"found genes that are not in the background: {listing(strangers)}")
    if (bound := background_sets(db, numbers, collection)) is None:
        raise no_gene_sets()
    chosen = np.array([numbers[name] for name in listed], np.int64)
    return enriched(bound.sets, chosen, np.arange(len(numbers)), most_q)


def no_gene_sets() -> NotFoundError:
    """The error for when `sets_among` finds nothing."""
    return NotFoundError(
        "no stored gene sets know these genes; `emage-cluster genes go` or `genes gmt` loads some"
    )
