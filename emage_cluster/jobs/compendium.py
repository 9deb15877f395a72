"""A visitor's work on the compendium: adding and removing datasets, and evaluating searches."""

from emage_cluster.core.compendium_options import DatasetOptions, EvaluationOptions, TermOptions
from emage_cluster.formats.output import write_files
from emage_cluster.jobs.job import Facts, Job

DATASETS, EVALUATION = "datasets", "evaluation"


def add_upload(job: Job, upload: int, annotations: int | None, options: DatasetOptions) -> Facts:
    """Store each table of an upload. The uploads are not kept, as the database has the values."""
    from emage_cluster.workflows.compendium.adding import add_datasets

    tables = job.workspace.entry(upload)
    notes = None if annotations is None else job.workspace.entry(annotations)
    paths = [tables.file(name) for name in tables.names()]
    added = add_datasets(job.db, paths, options, notes.only_file() if notes else None, job.progress)
    for entry in filter(None, [tables, notes]):
        job.supersede(entry)
    return {"names": [facts.name for facts, _ in added]}


def remove_dataset(job: Job, name: str) -> Facts:
    """Delete one of the workspace's own datasets."""
    from emage_cluster.workflows.compendium.catalogue import remove_datasets

    remove_datasets(job.db, name)
    return {"names": []}


def evaluate(job: Job, terms: TermOptions, options: EvaluationOptions) -> Facts:
    """Compare the search methods, and keep the tables and curves."""
    from emage_cluster.workflows.compendium.evaluation import evaluate_search
    from emage_cluster.workflows.compendium.files import evaluation_files

    result = evaluate_search(job.db, terms, options, job.progress)
    write_files(evaluation_files(result), job.folder)
    counts = {"terms": len(result.terms), "eligible": result.eligible, "queries": options.queries}
    return {"collection": result.collection, **counts, "summary": result.summary()}
