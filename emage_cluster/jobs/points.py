"""Importing uploaded values at points."""

from emage_cluster.core.point_options import PointOptions
from emage_cluster.jobs.job import Facts, Job
from emage_cluster.workflows.spatial.points import import_points


def import_uploaded_points(
    job: Job, values: int, positions: int | None, space: str, options: PointOptions
) -> Facts:
    """Store the genes of the uploads with these numbers."""
    table = job.workspace.entry(values).only_file()
    places = None if positions is None else job.workspace.entry(positions).only_file()
    import_points(job.db, table, places, space, options, progress=job.progress)
    return {"space": space}
