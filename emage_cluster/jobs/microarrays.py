"""The microarray analyses as jobs. Each leaves its text, and a view for its page and figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from emage_cluster.core.microarray_options import (
    CaseOptions,
    ClassifyOptions,
    CompareOptions,
    KMeansOptions,
    PcaOptions,
    Preparation,
)
from emage_cluster.core.table import Table
from emage_cluster.formats.output import Files, write_files, write_whole
from emage_cluster.jobs.entries import Entry, file_chunks
from emage_cluster.jobs.job import Facts, Job
from emage_cluster.jobs.tables import load_table, table_entry
from emage_cluster.workflows.microarrays.cases import Cases, pool_cases
from emage_cluster.workflows.microarrays.preparation import transform_table

if TYPE_CHECKING:
    from emage_cluster.workflows.microarrays.records import Result

CLASSES = "classes"
VIEW = "view.json"


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """The workspace's entries that an analysis reads, by number, and how to take their classes."""

    table: int | None = None
    classes: int | None = None
    positive: int | None = None
    negative: int | None = None
    test: int | None = None
    class_column: str | None = None
    names: Sequence[str] = ()
    cross_validated: bool = False


def run_analysis(job: Job, inputs: Inputs, options: Preparation, colours: str, again: str) -> Facts:
    """Run the analysis that the options are for. `again` is the query that refills its form."""
    from emage_cluster.formats.number_tables import table_chunks
    from emage_cluster.workflows.microarrays.records import result_record, table_record

    if isinstance(options, CaseOptions):
        result = _analysed(job, inputs, options)
        write_files(result.files(), job.folder)
        notes, view = result.notes, result_record(result)
    else:
        prepared = transform_table(_table(job, inputs.table), options, job.progress)
        write_whole(job.folder / "transformed.tsv", table_chunks(prepared.table))
        notes, view = prepared.notes, table_record(prepared.table)
    for note in notes:
        job.note(note)
    write_whole(job.folder / VIEW, [msgspec.json.encode(view)])
    return {**view["facts"], "colours": colours, "again": again}


def result_files(entry: Entry) -> Files:
    """A finished analysis's text, and its figures, which are drawn only when they are asked for."""
    from emage_cluster.workflows.microarrays.figures import figure_files

    view = msgspec.json.decode(entry.file(VIEW).read_bytes())
    texts = {name: partial(file_chunks, entry.file(name)) for name in entry.names() if name != VIEW}
    if "facts" not in view:  # a workspace whose figures were stored with the text
        return texts
    return {**texts, **figure_files(view, "svg", entry.facts["colours"])}


def _analysed(job: Job, inputs: Inputs, options: CaseOptions) -> "Result":
    from emage_cluster.workflows.microarrays.classification import classify
    from emage_cluster.workflows.microarrays.comparison import compare_methods
    from emage_cluster.workflows.microarrays.components import pca_table
    from emage_cluster.workflows.microarrays.partition import kmeans_table

    if isinstance(options, KMeansOptions):
        return kmeans_table(_table(job, inputs.table), options, job.progress)
    if isinstance(options, PcaOptions):
        return pca_table(_table(job, inputs.table), options, job.progress)
    cases = _cases(job, inputs, options.on)
    if isinstance(options, CompareOptions):
        return compare_methods(cases, options, inputs.names, job.progress)
    assert isinstance(options, ClassifyOptions)
    name, is_validated = next(iter(inputs.names), None), inputs.cross_validated
    return classify(cases, options, name, cross_validated=is_validated, progress=job.progress)


def _table(job: Job, number: int | None) -> Table:
    assert number is not None  # the form has checked
    job.note(table_entry(job.workspace, number).facts["report"])
    return load_table(job.workspace, number)


def _cases(job: Job, inputs: Inputs, on: str) -> Cases:
    from emage_cluster.workflows.microarrays.labelling import label_cases

    def test() -> Table | None:
        return None if inputs.test is None else _table(job, inputs.test)

    if inputs.table is None:
        cases = pool_cases(_table(job, inputs.positive), _table(job, inputs.negative), on)
        return cases if (added := test()) is None else cases.with_test(added)
    classes = None
    if inputs.classes is not None:
        classes = job.workspace.entry(inputs.classes, CLASSES).only_file()
    return label_cases(_table(job, inputs.table), on, classes, inputs.class_column, test())
