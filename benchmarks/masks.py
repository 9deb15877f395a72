"""Simulated masks for benchmarks."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from emage_cluster.core.levels import Level
from emage_cluster.spatial.bricks import pack
from emage_cluster.spatial.space import Space
from emage_cluster.store.assays import NewAssay, put_assays
from emage_cluster.store.database import open_database, writing
from emage_cluster.store.spaces import add_space


def blobs(count: int, shape: tuple[int, ...], seed: int = 0) -> Iterator[np.ndarray]:
    """One to four ellipsoids a mask, with centres at 15-85% and radii of 5-28% of each axis."""
    rng = np.random.default_rng(seed)
    lengths = np.array(shape)
    for _ in range(count):
        mask = np.zeros(shape, bool)
        for _ in range(rng.integers(1, 5)):
            centre = rng.uniform(0.15, 0.85, len(shape)) * lengths
            radius = rng.uniform(0.05, 0.28, len(shape)) * lengths
            low = np.maximum(centre - radius, 0).astype(int)
            high = np.minimum(centre + radius + 1, lengths).astype(int)
            box = tuple(map(slice, low, high))
            axes = zip(np.ogrid[box], centre, radius, strict=True)
            mask[box] |= sum(((at - middle) / reach) ** 2 for at, middle, reach in axes) <= 1
        yield mask


def noise(count: int, shape: tuple[int, ...], seed: int = 0) -> Iterator[np.ndarray]:
    """Every voxel on or off by the toss of a coin, so that no brick or word can be skipped."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        yield rng.integers(0, 2, shape, dtype=bool)


def packed_rows(masks: Iterator[np.ndarray]) -> np.ndarray:
    """The peers' packed form: one row of bits a mask."""
    return np.stack([np.packbits(mask) for mask in masks])


def store_masks(path: Path, masks: Iterator[np.ndarray], shape: tuple[int, ...]) -> None:
    """Make a database with the masks as the space `simulated`, three assays a gene."""
    with open_database(path) as db, writing(db):
        frame = Space(shape, (0,) * len(shape), None, pack(np.ones(shape, bool)))
        space = add_space(db, "simulated", frame, "Simulated masks.")
        for at, mask in enumerate(masks):
            assay = NewAssay(f"SIM:{at}", f"gene{at // 3}", {}, {Level.STRONG: pack(mask)}, None)
            put_assays(db, space, [assay])
