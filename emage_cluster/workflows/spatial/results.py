"""Reading a stored analysis: its branches, cuts, heat maps and matrix."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emage_cluster.clustering.tree import Tree
from emage_cluster.core.arrays import Array, Floats, Indices
from emage_cluster.core.errors import StaleError
from emage_cluster.core.levels import Level
from emage_cluster.formats.branches import branch_name, branch_named
from emage_cluster.spatial.domains import Domains
from emage_cluster.spatial.heatmap import heat_map, most_typical
from emage_cluster.spatial.similarity import Patterns, similarities
from emage_cluster.store.analyses import Analysis, LeftOut, get_analysis, get_outcome, get_region
from emage_cluster.store.assays import Assay
from emage_cluster.store.database import Database, reading
from emage_cluster.workflows.spatial.atlas import Atlas
from emage_cluster.workflows.spatial.subset import choose_subset, rows_to_cluster


class Branch(NamedTuple):
    """A branch at a glance. `genes` lists them all, those with the most assays first."""

    branch: str
    size: int
    genes: list[str]
    typical: Assay


class TreeMatch(NamedTuple):
    """What one search term found: leaves, IDs that the tree lacks, or else close names."""

    term: str
    leaves: list[int]
    elsewhere: list[str]
    suggestions: list[str]


@dataclass(frozen=True, eq=False)
class Result:
    """An analysis whose assays are all as they were. Use it within one `reading(db)` block.

    Leaf i of the tree is `members[i]`, which is `atlas.assays[positions[i]]`. Methods take a
    branch by its name in the GTR file, such as `NODE12X`; None is the whole tree.
    """

    analysis: Analysis
    atlas: Atlas
    tree: Tree
    members: list[Assay]
    positions: Indices
    left_out: list[LeftOut]

    @classmethod
    def open(cls, db: Database, analysis_id: int) -> "Result":
        """The analysis with this number, unless it is stale."""
        analysis = get_analysis(db, analysis_id)
        if analysis.status == "stale":
            raise StaleError(
                f"analysis {analysis.id} is out of date: assays of space {analysis.space} were "
                "replaced or removed after it ran. `emage-cluster refresh` runs it again"
            )
        atlas, options = Atlas.open(db, analysis.space), analysis.options
        if options.per_gene:
            atlas, _ = rows_to_cluster(atlas, options, choose_subset(atlas, options))

        def load() -> tuple[Tree, list[Assay], Indices, list[LeftOut]]:
            ids, left_out, tree = get_outcome(db, analysis)
            positions = list(map(atlas.positions.__getitem__, ids))
            members = list(map(atlas.assays.__getitem__, positions))
            return tree, members, np.array(positions), left_out

        return cls(analysis, atlas, *atlas.remember(analysis.run, load))

    @property
    def default_clusters(self) -> int:
        """Where the tree is cut until the user chooses."""
        return self.tree.natural_cut()

    def or_default(self, clusters: int | None) -> int:
        """A number of clusters, where the user may not have chosen one."""
        return self.default_clusters if clusters is None else clusters

    @property
    def patterns(self) -> Patterns:
        """The members, as they were compared."""
        return self.patterns_for(self.analysis.options.similarity)

    def patterns_for(self, similarity: str) -> Patterns:
        """The members at the analysis's levels and in its region, for any similarity."""

        def arrange() -> Patterns:
            levels = self.analysis.options.chosen_levels
            region = get_region(self.atlas.db, self.analysis)
            return self.atlas.patterns(similarity, levels, region).take(self.positions)

        return self.atlas.remember((self.analysis.run, similarity), arrange)

    def leaves(self, branch: str | None) -> Indices:
        """A branch's leaves, in tree order."""
        return self.tree.leaves(branch_named(self.tree, branch))

    def assays(self, branch: str | None = None) -> list[Assay]:
        """A branch's assays, in tree order."""
        return [self.members[leaf] for leaf in self.leaves(branch).tolist()]

    def source_ids(self, branch: str | None) -> list[str]:
        """The IDs of the stored assays behind a branch, even where its leaves are genes."""
        return [each.id for assay in self.assays(branch) for each in self.atlas.sources_of(assay)]

    def cut(self, clusters: int) -> list[str]:
        """The branches of a cut, top to bottom."""
        return [branch_name(self.tree, node) for node in self.tree.cut(clusters).tolist()]

    def summary(self, branch: str | None) -> Branch:
        """A branch's size, genes and most typical assay."""
        assays = self.assays(branch)
        genes = [gene for gene, _ in Counter(assay.gene for assay in assays).most_common()]
        name = branch_name(self.tree, branch_named(self.tree, branch))
        return Branch(name, len(assays), genes, assays[most_typical(self._expressed(branch))])

    def search(self, query: str) -> list[TreeMatch]:
        """Find genes, IDs or the values of other columns in the tree."""
        assays = self.atlas.assays
        leaf = np.full(len(assays), -1)
        leaf[self.positions] = np.arange(len(self.positions))
        return [
            TreeMatch(
                term,
                [int(leaf[at]) for at in found if leaf[at] >= 0],
                [assays[at].id for at in found if leaf[at] < 0],
                suggestions,
            )
            for term, found, suggestions in self.atlas.names.search(query)
        ]

    def heat_map(self, branch: str | None = None) -> Array:
        """Per voxel, the share of a branch's assays that express there, of those examined."""
        unexamined = self.atlas.domains([Level.NOT_EXAMINED])
        return heat_map(self._expressed(branch), unexamined.take(self._positions(branch)))

    def matrix(self, rows: slice, columns: slice) -> Floats:
        """A window on the similarity matrix, whose axes are in tree order."""
        order, patterns = self.tree.order, self.patterns
        return similarities(patterns.take(order[rows]), patterns.take(order[columns]))

    def _positions(self, branch: str | None) -> Indices:
        return self.positions[self.leaves(branch)]

    def _expressed(self, branch: str | None) -> Domains:
        return self.atlas.domains(self.analysis.options.chosen_levels).take(self._positions(branch))


@contextmanager
def open_result(db: Database, analysis_id: int) -> Iterator[Result]:
    """Read a stored analysis, undisturbed by what others import meanwhile."""
    with reading(db):
        yield Result.open(db, analysis_id)
