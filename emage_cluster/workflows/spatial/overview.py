"""Clusters and territories as rows of a table, with all that is known of each."""

from emage_cluster.workflows.records import Record
from emage_cluster.workflows.spatial.atlas import Atlas
from emage_cluster.workflows.spatial.meaning import enriched_terms
from emage_cluster.workflows.spatial.results import Branch, Result
from emage_cluster.workflows.spatial.territories import TerritoryMap
from emage_cluster.workflows.spatial.trust import judge_clusters


def describe_clusters(result: Result, clusters: int | None = None, seed: int = 0) -> list[Record]:
    """Each cluster of a cut: its trust, size, typical assay, genes and enriched terms."""
    records = []
    for trust in judge_clusters(result, clusters, seed):
        summary = result.summary(trust.branch)
        terms = _term_titles(result.atlas, summary.genes)
        records.append(trust._asdict() | branch_record(summary) | {"terms": terms})
    return records


def describe_territories(cut: TerritoryMap) -> list[Record]:
    """Each territory: its size, markers and the terms enriched among them."""
    return [
        each._asdict() | {"terms": _term_titles(cut.atlas, each.markers)}
        for each in cut.territories
    ]


def branch_record(summary: Branch) -> Record:
    """A branch's facts."""
    return {
        "branch": summary.branch,
        "size": summary.size,
        "typical_id": summary.typical.id,
        "typical_gene": summary.typical.gene,
        "genes": summary.genes,
    }


def _term_titles(atlas: Atlas, genes: list[str]) -> list[str]:
    return [term.title or term.term for term in enriched_terms(atlas, genes)]
