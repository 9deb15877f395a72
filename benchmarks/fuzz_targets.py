"""What the fuzzer starts from: small, valid files of each format, with their readers."""

import gzip
import io
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, product
from pathlib import Path

import numpy as np
import openpyxl
import roifile
import SimpleITK
import tifffile
from PIL import Image

from emage_cluster.formats import patterns
from emage_cluster.formats.cdt_reader import read_clustered
from emage_cluster.formats.class_lists import read_class_file
from emage_cluster.formats.cls import is_cls, read_cls
from emage_cluster.formats.gene_names import read_gene_names
from emage_cluster.formats.gmt import read_gmt
from emage_cluster.formats.manifest import read_manifest
from emage_cluster.formats.ontology import read_gaf, read_obo
from emage_cluster.formats.point_tables import read_point_tables
from emage_cluster.formats.queries import read_queries
from emage_cluster.formats.table import read_names, read_table

Files = dict[str, bytes]
"""Contents by name. The first is the one to open."""
Sample = tuple[Files, Sequence[Callable[[Path], object]]]

_WORKBOOKS = Path(__file__).parents[1] / "tests" / "formats" / "table" / "workbooks"


def packed(files: Files) -> Files:
    """A workbook is damaged part by part, since its checksums would stop anything else."""
    if not files.keys() & {"[Content_Types].xml", "content.xml"}:
        return files
    book = io.BytesIO()
    with zipfile.ZipFile(book, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return {"workbook": book.getvalue()}


_PATTERN_READERS = [
    partial(patterns.read_mask, rules=patterns.MaskRules()),
    partial(patterns.read_template, rules=patterns.MaskRules()),
    patterns.read_annotation,
    partial(patterns.read_intensity, thresholds=(1, 2, 3)),
]


def _woolz(shared: Path) -> Iterator[Sample]:
    for path in sorted((shared / "woolz" / "variants").glob("*.wlz*")):
        if path.stat().st_size < 50_000:
            yield {"pattern.wlz": _content(path)}, _PATTERN_READERS


def _pictures(shared: Path) -> Iterator[Sample]:
    disc = (np.hypot(*np.ogrid[-20:20, -24:24]) < 12) * np.uint8(255)
    red, stack = np.dstack([disc, 0 * disc, 0 * disc]), np.stack([disc[::4, ::4]] * 2)
    for name, write in {
        "red.png": lambda file: Image.fromarray(red).save(file, "png"),
        "red.gif": lambda file: Image.fromarray(red).save(file, "gif"),
        "red.tif": lambda file: tifffile.imwrite(file, red, compression="lzw"),
        "stack.tif": lambda file: tifffile.imwrite(
            file, stack, imagej=True, metadata={"axes": "ZYX", "unit": "um"}
        ),
        "stack.npy": lambda file: np.save(file, stack),
    }.items():
        write(file := io.BytesIO())
        yield {name: file.getvalue()}, _PATTERN_READERS
    outline = roifile.ImagejRoi.frompoints([(2, 3), (20, 5), (9, 17)])
    yield {"outline.roi": outline.tobytes()}, _PATTERN_READERS
    volume = SimpleITK.GetImageFromArray(stack)
    with tempfile.TemporaryDirectory() as folder:
        for name, is_compressed in product(["stack.nii", "stack.nrrd", "stack.mha"], [False, True]):
            SimpleITK.WriteImage(volume, Path(folder, name), is_compressed)
            yield {name: _content(Path(folder, name))}, _PATTERN_READERS


def _table(path: Path, **choices: str) -> None:
    table, report = read_table(path, **choices)
    assert table.values.size and not np.isinf(table.values).any() and str(report)
    for axis in table.rows, table.columns:
        assert all(isinstance(cell, str) for cell in chain(axis.ids, *axis.labels.values()))


def _tables(shared: Path) -> Iterator[Sample]:
    readers = [_table] * 3 + [partial(_table, id_column="2"), partial(_table, data_columns="3-")]
    texts = [_corner(path) for path in sorted((shared / "as-saved").glob("*"))]
    texts += [
        _corner(shared / "eisen" / "threshold.cdt"),
        b"ID,a,b\ng1,1,2.5\ng2,NA,-3\nTotal,1,-0.5\n",
        b'Title\r\n\r\n"a";"b"\r\n"g;1";1,5;2\r\n"g\r\n2";1.234,5;\r\n',
        b'ID\tNAME\tGWEIGHT\ta\nEWEIGHT\t\t\t1.000000\n"g1"\t"x\t1.000000\t2\ng2\ty"\t1\t3\n',
        b'"ID","NAME","a","b"\n"g1","",1.5,NA\n"g2","eve",2,3\n',
        b"#1.2\n2\t2\nName\tDescription\ta\tb\ng1\tx\t1\t2\ng2\ty\t3\t4\n",
        b"#1.3\n1\t2\t1\t1\nid\tkind\ta\tb\ndose\tna\tlow\thigh\ng1\tx\t1\t2\n",
        "ID\t0\t10\t20\ngène\t1\t2\t3\nb\t4\t5\t6\n".encode("utf-16"),
    ]
    for text in texts:
        yield {"table.txt": text}, readers
    manifest = _corner(shared / "woolz" / "bdgp" / "manifest.tsv")
    for text in manifest, b'id,gene,mask,image,note\na,"eve, 2",a.png,a.jpg,x\nb,ftz,b.png,,\n':
        yield {"manifest.txt": text}, [read_manifest]
    lists = [read_names, read_queries, partial(read_class_file, is_case=str.isalnum)]
    yield {"list.txt": b"Gene\tclass\nA1\tyes\nB2\tno\nC3\tno\n"}, lists
    points = b"cell,x,y,eve\na,1,2,0.25\nb,3,4,0.5\nTotal,4,6,0.75\n"
    for text in points, points.replace(b",", b" "):
        yield {"points.txt": text}, [partial(read_point_tables, positions=None, coordinates=[])]
    yield {"a.cls": b"3 2 1\n# ALL AML\n0 0 1\n"}, [lambda path: is_cls(path) and read_cls(path)]
    readers = [_table, partial(_table, data_columns="3"), read_manifest, read_gmt, *lists]
    xls, ods = {"book.xls": _content(_WORKBOOKS / "cells.xls")}, _parts(_WORKBOOKS / "cells.ods")
    for book in [_workbook(), xls] * 3 + [ods]:
        yield book, readers


def _workbook() -> Files:
    book = openpyxl.Workbook()
    for row in ["id", "gene", "mask", "b"], ["x", "eve", 1.5, 2], ["y", "ftz", None, -3]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return _parts(file)


def _parts(book: Path | io.BytesIO) -> Files:
    unread = ("docProps", "xl/th", "Conf", "Thumb", "settings", "styles", "meta", "manifest")
    with zipfile.ZipFile(book) as archive:
        kept = (name for name in archive.namelist() if not name.startswith(unread))
        return {name: archive.read(name) for name in kept}


def _clustered(path: Path) -> None:
    clustered = read_clustered(path)
    for tree, size in zip(
        (clustered.row_tree, clustered.column_tree), clustered.table.values.shape, strict=True
    ):
        assert tree is None or sorted(tree.order) == list(range(size))


def _trees(shared: Path) -> Iterator[Sample]:
    cdt = (
        b"GID\tID\tNAME\tGWEIGHT\ta\tb\nAID\t\t\t\tARRY0X\tARRY1X\nEWEIGHT\t\t\t\t1\t1\n"
        b"GENE0X\tg0\tx\t1\t0.5\t2\nGENE2X\tg2\ty\t1\t\t3\nGENE1X\tg1\tz\t1\t-1\t4\n"
    )
    gtr = b"NODE1X\tGENE0X\tGENE2X\t0.9\nNODE2X\tNODE1X\tGENE1X\t-0.2\n"
    atr = b"NODE1X\tARRY0X\tARRY1X\t0.5\n"
    for top in b"", b"NODEID\tLEFT\tRIGHT\tCORRELATION\n", b"NODEID\tLEFT\tRIGHT\tTIME\tCOLOR\n":
        yield {"t.cdt": cdt, "t.gtr": top + gtr, "t.atr": top + atr}, [_clustered]
    for path in sorted((shared / "cluster3").glob("0[1-5]*/*.cdt")):
        files = [path, *sorted(path.parent.glob(path.stem + ".?tr"))]
        yield {file.name: file.read_bytes() for file in files}, [_clustered]


def _ontologies(shared: Path) -> Iterator[Sample]:
    folder = shared / "go"
    obo = (
        b"format-version: 1.2\n\n[Term]\nid: GO:1\nname: root\nnamespace: process\n\n"
        b"[Term]\nid: GO:2\nname: part {a=1} ! b\nalt_id: GO:9\nis_a: GO:1 ! root\n"
        b"relationship: part_of GO:1 ! root\n\n[Term]\nid: GO:3\nis_obsolete: true\n\n"
        b"[Typedef]\nid: part_of\n"
    )
    for text in obo, _content(folder / "gene_ontology.1_2.obo.gz")[:4000]:
        yield {"go.obo": text}, [read_obo]
    yield {"go.gaf": _corner(folder / "gene_association.sgd.gz", 17)}, [read_gaf]
    yield {"sets.gmt": _corner(folder / "spell_terms.gmt")}, [read_gmt]
    yield {"names.tsv": _corner(folder / "yeast_gene_names.tsv")}, [read_gene_names]


def _content(path: Path) -> bytes:
    content = path.read_bytes()
    return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content


def _corner(path: Path, columns: int = 8) -> bytes:
    """A table's first columns, down to its eighth line that is no comment."""
    lines, plain = [], 0
    for line in io.BytesIO(_content(path)):
        lines.append(b"\t".join(line.rstrip(b"\r\n").split(b"\t")[:columns])[:300] + b"\n")
        if (plain := plain + (line[:1] not in b"#!^\n")) == 8:
            break
    return b"".join(lines)


TARGETS = {
    "tables": _tables,
    "trees": _trees,
    "ontologies": _ontologies,
    "woolz": _woolz,
    "pictures": _pictures,
}
"""Each gives its samples, from the folder of reference data."""
