"""Listing, describing and removing datasets."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from emage_cluster.compendium.dataset import Dataset
from emage_cluster.compendium.histograms import Histograms, correlation_histograms
from emage_cluster.core.cache import remembered
from emage_cluster.core.errors import NotFoundError, UserError, listing
from emage_cluster.core.names import NameIndex
from emage_cluster.core.table import Axis, Table
from emage_cluster.store import datasets as stored
from emage_cluster.store.database import Database, reading, schemas, writing
from emage_cluster.store.datasets import DatasetFacts
from emage_cluster.store.revisions import revision
from emage_cluster.workflows.records import Record

DATASET_COLUMNS = ("name", "title", "genes", "conditions", "searched", "tags", "citation")


def list_datasets(db: Database) -> list[DatasetFacts]:
    """Every dataset, oldest first."""

    def load() -> list[DatasetFacts]:
        found = (facts for schema in schemas(db) for facts in stored.find_datasets(db, schema))
        return list({facts.name: facts for facts in found}.values())

    with reading(db):
        return list(remembered(("datasets", revision(db, "datasets")), load))


def dataset_record(facts: DatasetFacts) -> Record:
    """A dataset as a row of `DATASET_COLUMNS`."""
    counts = {"genes": facts.gene_count, "conditions": len(facts.conditions)}
    record = facts._asdict() | counts | {"searched": facts.is_searched}
    return {column: record[column] for column in DATASET_COLUMNS}


def tag_counts(datasets: Iterable[DatasetFacts]) -> dict[str, int]:
    """How many searched datasets have each tag, in alphabetical order."""
    counts = Counter(tag for facts in datasets if facts.is_searched for tag in facts.tags)
    return {tag: counts[tag] for tag in sorted(counts, key=str.casefold)}


def find_dataset(db: Database, name: str) -> DatasetFacts:
    """The dataset of this name."""
    datasets = {facts.name: facts for facts in list_datasets(db)}
    if name not in datasets:
        close = NameIndex([list(datasets)]).suggest(name)
        known = f"the database has {listing(datasets) or 'none'}"
        hint = f"did you mean {listing(close)}?" if close else known
        raise NotFoundError(f"there is no dataset named {name!r}; {hint}")
    return datasets[name]


def remove_datasets(db: Database, names: str | Sequence[str]) -> None:
    """Delete datasets, all or none."""
    with writing(db):
        for name in [names] if isinstance(names, str) else dict.fromkeys(names):
            if stored.dataset_places(db)[find_dataset(db, name).name] != "main":
                raise UserError(f"{name} is the site's dataset; only your own can be removed")
            stored.delete_dataset(db, name)


def dataset_table(db: Database, name: str) -> Table:
    """A dataset's logs as prepared."""
    with reading(db):
        conditions = find_dataset(db, name).conditions
        ids, symbols, values, _ = stored.get_values(db, name, stored.dataset_places(db)[name])
    return Table(values.astype(np.float64), Axis(ids, {"NAME": symbols}), Axis(conditions))


def dataset_histograms(db: Database, name: str) -> Histograms:
    """The correlations between a dataset's genes, before and after Fisher's transform."""

    def load() -> Histograms:
        if not find_dataset(db, name).is_searched:
            raise NotFoundError(f"{name} has too few conditions for correlations")
        _, _, values, balance = stored.get_values(db, name, stored.dataset_places(db)[name])
        return correlation_histograms(Dataset.of(np.arange(len(values)), values, balance))

    with reading(db):
        return remembered(("histograms", revision(db, "datasets"), name), load)
