"""Simulated inputs for `benchmarks.everything`. Each function fills the current folder.

What a feature should find already stored goes into `db`.
"""

from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np
import tifffile
from PIL import Image

import emage_cluster as ec
from benchmarks.masks import blobs


class Size(NamedTuple):
    """How many of each thing."""

    patterns: int
    genes: int
    arrays: int
    labelled: int
    datasets: int
    dataset_genes: int
    photographs: int


SMALL = Size(100, 200, 20, 100, 3, 500, 2)
USUAL = Size(500, 2_000, 80, 300, 8, 3_000, 3)
LARGE = Size(5_000, 20_000, 80, 3_000, 80, 3_000, 30)

_SHAPE, _VOLUME = (128, 192), (58, 41, 67)
_MODULES = 20


def patterns(db, size):
    """Masks as PNG files and, under other IDs, as the space `lab` with analysis 1."""
    names = [f"gene{at // 3}_{at}.png" for at in range(size.patterns)]
    for name, mask in zip(names, blobs(size.patterns, _SHAPE), strict=True):
        Image.fromarray(mask * np.uint8(255)).save(name, compress_level=1)
    _store_patterns(db, names)


def volumes(db, size):
    """The same in 3-D, as TIFF stacks of the Allen mouse brain's shape."""
    names = [f"gene{at // 3}_{at}.tif" for at in range(size.patterns)]
    for name, mask in zip(names, blobs(size.patterns, _VOLUME), strict=True):
        tifffile.imwrite(name, mask * np.uint8(255), compression="zlib")
    _store_patterns(db, names)


def changed(db, size):
    """Patterns, of which one has been removed since the analysis."""
    patterns(db, size)
    ec.remove_assays(db, ["A0"])


def _store_patterns(db, names):
    for manifest, prefix in ("stored.tsv", "A"), ("manifest.tsv", "B"):
        rows = [(f"{prefix}{at}", name.split("_")[0], name) for at, name in enumerate(names)]
        _write(manifest, [("id", "gene", "mask"), *rows])
    _zip("upload.zip", ["manifest.tsv", *names])
    ec.import_manifest(db, "stored.tsv", "lab")
    ec.analyse(db, "lab", ec.AnalysisOptions(linkage="complete"))


def tables(db, size):
    """A table, the same with gaps, its first genes with a class, and values at points."""
    values = _expression(size.genes, size.arrays)
    rng = np.random.default_rng(1)
    _write_table("table.tsv", values)
    _write_table("gaps.tsv", np.where(rng.random(values.shape) < 0.02, np.nan, values))
    _write_table("known.tsv", values[: size.labelled])
    _write("class.txt", [[f"g{at}"] for at in range(0, size.labelled, _MODULES // 2)])
    places = rng.uniform(0, size.genes**0.5, (size.genes, 2)).round(2)
    _write("places.tsv", [("id", "x", "y"), *((f"g{at}", *xy) for at, xy in enumerate(places))])


def compendium(db, size):
    """Datasets, both stored and as new files, and a gene set for each module."""
    stored = [Path(f"stored{at}.tsv") for at in range(size.datasets)]
    for seed, path in enumerate(stored):
        _write_table(path, _expression(size.dataset_genes, 20, seed))
    ec.add_datasets(db, stored)
    _zip("upload.zip", [path.rename(f"new{at}.tsv") for at, path in enumerate(stored)])
    genes = [f"g{at}" for at in range(size.dataset_genes)]
    _write("sets.gmt", [(f"M{at}", "module", *genes[at::_MODULES]) for at in range(_MODULES)])
    _write("genes.txt", zip(genes))
    _write("list.txt", zip(genes[::_MODULES]))
    ec.load_gmt(db, "sets.gmt")


def ontology(db, size):
    """A binary tree of terms, genes with five annotations each, and the genes' names."""
    rng = np.random.default_rng(0)
    terms, genes = [f"GO:{at:07}" for at in range(2 * size.genes)], range(size.genes)
    stanzas = ["format-version: 1.2\n"]
    for at, term in enumerate(terms):
        parent = f"is_a: {terms[(at - 1) // 2]}\n" if at else ""
        stanzas.append(
            f"[Term]\nid: {term}\nname: term {at}\nnamespace: biological_process\n{parent}"
        )
    Path("terms.obo").write_text("\n".join(stanzas))
    rest = "PMID:1", "IDA", "", "P", "", "", "gene", "taxon:1", "20200101", "SIM", "", ""
    annotations = [
        ("SIM", f"g{gene}", f"G{gene}", "involved_in", terms[term], *rest)
        for gene in genes
        for term in rng.integers(len(terms), size=5)
    ]
    _write("genes.gaf", [["!gaf-version: 2.2"], *annotations])
    _write("names.tsv", [("systematic", "standard"), *((f"g{at}", f"G{at}") for at in genes)])
    sets = ((f"S{at}", "set", *(f"g{g}" for g in rng.choice(size.genes, 50))) for at in genes[::4])
    _write("sets.gmt", sets)
    ec.load_gmt(db, "sets.gmt", "stored")


def nothing(db, size):
    """An empty database, for the examples, which have one size."""


def photographs(db, size):
    """Egg-shaped embryos with purple stain, and their outline as the space `eggs`."""
    y, x = np.mgrid[-1:1:480j, -1:1:600j]
    embryo = np.hypot(y / (0.45 + 0.15 * x), x / 0.8) < 1
    rng = np.random.default_rng(0)
    names = [f"gene{at}_1.jpg" for at in range(size.photographs)]
    for name, stain in zip(names, blobs(len(names), embryo.shape), strict=True):
        colours = np.array([(245, 245, 238), (215, 190, 160), (100, 70, 140)])
        pixels = colours[embryo * (1 + stain)] + rng.normal(0, 2, (*embryo.shape, 3))
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(name)
    _zip("upload.zip", names)
    Image.fromarray(embryo[::2, ::2]).save("outline.png")
    _write("stored.tsv", [("id", "gene", "mask"), ("outline", "none", "outline.png")])
    ec.import_manifest(db, "stored.tsv", "eggs", ec.ImportOptions(template="outline.png"))


def _expression(genes, arrays, seed=0):
    """Gene g follows module g % 20, with as much noise as signal."""
    rng = np.random.default_rng(seed)
    modules = rng.normal(size=(_MODULES, arrays))
    return modules[np.arange(genes) % _MODULES] + rng.normal(size=(genes, arrays))


def _write_table(name, values):
    rows = ((f"g{at}", *row) for at, row in enumerate(values.round(3).tolist()))
    _write(name, [("id", *(f"a{at}" for at in range(values.shape[1]))), *rows])


def _write(name, rows):
    Path(name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))


def _zip(name, files):
    with ZipFile(name, "w") as archive:
        for file in files:
            archive.write(file)
