"""Clustering a space for a visitor."""

from emage_cluster.core.errors import listing
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.core.options import AnalysisOptions
from emage_cluster.jobs.job import Facts, Job
from emage_cluster.store.analyses import delete_analysis, find_analyses, get_analysis, get_region
from emage_cluster.workflows.spatial.atlas import Atlas

TREE, REGION = "tree", "region"
ADDED, UPLOADED = "added", "uploaded"
"""The column and value that mark a visitor's assays in one of the site's spaces."""


def cluster_space(
    job: Job,
    space: str,
    options: AnalysisOptions,
    region_upload: int | None,
    rules: MaskRules,
    region_of: int,
) -> Facts:
    """Run an analysis, perhaps inside an uploaded mask or the region of an earlier analysis."""
    from emage_cluster.workflows.spatial.analyse import analyse
    from emage_cluster.workflows.spatial.painting import read_region

    job.progress("Reading the patterns", 0, 0)
    region = None
    if region_upload:
        mask = job.workspace.entry(region_upload, REGION).only_file()
        region = read_region(job.db, space, mask, rules)
    elif region_of:
        region = get_region(job.db, get_analysis(job.db, region_of))
    analysis, outcome, unknown = analyse(
        job.db, space, options, region=region, progress=job.progress
    )
    if unknown:
        job.note(f"Not in this space: {listing(unknown, 50)}.")
    for earlier in job.workspace.entries(TREE):
        if earlier.facts["analysis"] == analysis.id:
            job.supersede(earlier)
    marked = {a.id for a in Atlas.open(job.db, space).assays if a.columns.get(ADDED) == UPLOADED}
    is_mixed = 0 < len(marked.intersection(outcome.members)) < len(outcome.members)
    return {"analysis": analysis.id, "search": UPLOADED if is_mixed else None}


def drop_stale_analyses(job: Job) -> None:
    """Remove the workspace's trees that no longer describe their assays, with their entries."""
    analyses = {analysis.id: analysis for analysis in find_analyses(job.db)}
    for entry in job.workspace.entries(TREE):
        analysis = analyses.get(entry.facts["analysis"])
        if analysis is None or analysis.status == "stale":
            job.supersede(entry)
            if analysis:
                delete_analysis(job.db, analysis)
