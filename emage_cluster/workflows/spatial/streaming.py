"""An analysis's patterns within the memory there is: loaded whole, or streamed in slabs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from emage_cluster.clustering.similarity_rows import clustering_bytes
from emage_cluster.core.arrays import Indices, Mask
from emage_cluster.core.levels import Level
from emage_cluster.core.memory import check_memory, usable_memory
from emage_cluster.core.options import AnalysisOptions
from emage_cluster.core.progress import Progress
from emage_cluster.core.threads import blocks
from emage_cluster.spatial.bricks import BRICK_BYTES, brick_count
from emage_cluster.spatial.similarity import (
    LAYERS,
    Patterns,
    Slab,
    arranger,
    running_total_bytes,
)
from emage_cluster.spatial.slabs import cut_slab, plan_slabs
from emage_cluster.store.assays import Assay
from emage_cluster.store.spill import Spill, open_spill, stored_bytes
from emage_cluster.workflows.spatial.atlas import Atlas

_PROGRAM_BYTES = 300_000_000
_SMALLEST_SLAB, _LARGEST_SLAB = 2**25, 2**30
_SLAB_COPIES = 4  # sending one to a scheduler copies it, and the last may not be freed yet
_BATCH_BYTES = 2**25


@dataclass(frozen=True)
class Source:
    """The patterns of an analysis. With a `spill` they are on disk, and only for slabs to read."""

    patterns: Patterns
    spill: Spill | None = None

    def slabs(self, kept: Sequence[int], to_send: bool) -> list[Slab]:
        """Some of the patterns, cut to fit in memory or, if they are `to_send`, in a message."""
        patterns = self.patterns.take(kept)
        if not self.spill and not to_send:
            _check_fits(len(kept), patterns.nbytes)
            return [lambda: patterns]
        in_memory = patterns.layers[0].bricks.nbytes if self.spill else patterns.nbytes
        held = in_memory + running_total_bytes(patterns)
        _check_fits(len(kept), held + _SLAB_COPIES * _SMALLEST_SLAB)
        most = min((_room(len(kept)) - held) // _SLAB_COPIES, _LARGEST_SLAB)
        read = self.spill.read if self.spill else None
        return [partial(cut_slab, patterns, run, read) for run in plan_slabs(patterns, most)]


@contextmanager
def open_source(
    atlas: Atlas,
    positions: Indices,
    options: AnalysisOptions,
    region: Mask | None,
    progress: Progress,
) -> Iterator[Source]:
    """Read some of an atlas's assays as the options compare them."""
    similarity, levels = options.similarity, options.chosen_levels
    layers, assays = len(LAYERS[similarity]), atlas.assays
    if _fits_whole(atlas, len(positions), options, clipped=region is not None):
        yield Source(atlas.patterns(similarity, levels, region).take(positions))
        return
    rows = [assays[at] for at in positions]
    expressed = _row_bytes(atlas, rows, levels)
    if region is None and options.min_size == 1:  # otherwise only reading tells how many remain
        _check_fits(sum(map(bool, expressed)), 0)
    unexamined = _row_bytes(atlas, rows, [Level.NOT_EXAMINED])
    most = [layers * first + second for first, second in zip(expressed, unexamined, strict=True)]
    with open_spill(atlas.db, sum(most)) as spill:
        step = _BATCH_BYTES // max(*most, 1) + 1
        yield Source(spill.join(read_batches(atlas, rows, step, options, region, progress)), spill)


def read_batches(
    atlas: Atlas,
    rows: Sequence[Assay],
    step: int,
    options: AnalysisOptions,
    region: Mask | None,
    progress: Progress,
) -> Iterator[Patterns]:
    """What `Atlas.patterns` gives, for `step` of its assays at a time."""
    arrange = arranger(options.similarity, options.chosen_levels, atlas.frame.template, region)
    for batch in blocks(len(rows), step):
        yield arrange(partial(atlas.unions, list(map(atlas.annotation, rows[batch]))))
        progress("Reading patterns", batch.stop, len(rows))


def _fits_whole(atlas: Atlas, count: int, options: AnalysisOptions, clipped: bool) -> bool:
    """Whether the whole space can be loaded, as browsing loads it, beside the matrices."""
    levels = [*options.chosen_levels, Level.NOT_EXAMINED]
    copies = len(LAYERS[options.similarity]) + options.per_gene
    if clipped or options.similarity == "correlation":
        copies *= 2
    room = _room(count) // (copies + 1)
    if not options.per_gene:  # most spaces would fit if every brick were full, which saves asking
        fullest = len(atlas.assays) * len(levels) * brick_count(atlas.frame.shape) * BRICK_BYTES
        if fullest < room:
            return True
    return sum(stored_bytes(atlas.db, atlas.space, levels).values()) < room


def _row_bytes(atlas: Atlas, rows: Sequence[Assay], levels: Sequence[Level]) -> list[int]:
    stored = stored_bytes(atlas.db, atlas.space, levels)
    return [sum(stored.get(assay.id, 0) for assay in atlas.sources_of(row)) for row in rows]


def _room(count: int) -> int:
    return usable_memory() - _PROGRAM_BYTES - clustering_bytes(count)


def _check_fits(count: int, pattern_bytes: int) -> None:
    needed = _PROGRAM_BYTES + clustering_bytes(count) + pattern_bytes
    check_memory(needed, f"clustering {count:,} patterns")
