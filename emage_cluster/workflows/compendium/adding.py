"""Adding tables to the compendium."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from emage_cluster.clustering.blas import one_blas_thread
from emage_cluster.compendium.genes import GeneNames
from emage_cluster.compendium.register import Register
from emage_cluster.core.compendium_options import DatasetOptions
from emage_cluster.core.errors import UserError, counted, listing
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.table import Table
from emage_cluster.core.threads import parallel_map
from emage_cluster.formats.table.files import FilePath
from emage_cluster.store import datasets as stored
from emage_cluster.store.database import Database, writing
from emage_cluster.workflows.compendium.gene_sets import gene_names
from emage_cluster.workflows.compendium.parts import Added, Ready, dataset_name, prepared_parts

_FEW_SHARED = 0.1
_DEFAULTS = DatasetOptions()


def add_datasets(
    db: Database,
    sources: FilePath | Table | Iterable[FilePath | Table],
    options: DatasetOptions = _DEFAULTS,
    annotations: FilePath | None = None,
    progress: Progress = silent,
) -> list[Added]:
    """Prepare and store a dataset for each table, or for each part of it; all or none.

    `annotations` is a table with a row for each data column: its title under `column`, and
    further cells that `options.split` and `options.replicates` can name.
    """
    tables = [sources] if isinstance(sources, str | os.PathLike | Table) else list(sources)
    if options.name and len(tables) > 1:
        raise UserError(f"found one name for {len(tables):,} tables; each takes its file's name")
    if not options.split:  # the names are known already, so a clash need not wait for the work
        _check_names(db, [dataset_name(table, options) for table in tables], options.replace)
    names = gene_names(db)
    ready: list[Ready] = []

    def read(source: FilePath | Table) -> list[Ready]:
        return prepared_parts(source, options, annotations, names)

    with one_blas_thread():
        # A single table has the cores to itself.
        for done, parts in enumerate((parallel_map if tables[1:] else map)(read, tables), 1):
            ready += parts
            progress("Preparing datasets", done, len(tables))
    with writing(db):
        _check_names(db, [each.added.facts.name for each in ready], options.replace)
        ready = _with_strangers_noted(db, ready, names)
        for added, data in ready:
            stored.put_dataset(db, added.facts, data)
    return [each.added for each in ready]


def _check_names(db: Database, names: Sequence[str], may_replace: bool) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise UserError(f"found several datasets named {listing(twice)}; expected one of each name")
    places = stored.dataset_places(db)
    if fixed := [name for name in names if places.get(name) == "site"]:
        raise UserError(f"the site has a dataset named {listing(fixed)}; choose another name")
    if not may_replace and (taken := [name for name in names if name in places]):
        raise UserError(
            f"there is already a dataset named {listing(taken)}; choose another name, "
            "or replace it (--replace)"
        )


def _with_strangers_noted(db: Database, ready: list[Ready], names: GeneNames) -> list[Ready]:
    """Say so of a dataset whose IDs hardly meet those of the compendium's first."""
    if not ready:
        return ready
    first = next(iter(stored.dataset_places(db).items()), None)
    other = first[0] if first else ready[0].added.facts.name
    known = stored.get_values(db, *first) if first else ready[0].data
    noted = []
    for added, data in ready:
        enough = _FEW_SHARED * min(len(data.ids), len(known.ids))
        if len(set(known.ids).intersection(data.ids)) < enough:
            register = Register(names)
            earlier = register.enter(known.ids, known.symbols)
            shared = int(np.isin(register.enter(data.ids, data.symbols), earlier).sum())
            if shared < enough:
                few = f"only {counted(shared, 'gene')}" if shared else "no genes"
                step = (
                    f"It shares {few} with {other}. If its IDs are probes "
                    "or of another kind, choose another ID column, or load names that link them."
                )
                added = added._replace(facts=added.facts._replace(steps=[*added.facts.steps, step]))
        noted.append(Ready(added, data))
    return noted
