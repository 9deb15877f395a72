"""Keep databases made by this release, with what they hold, for later releases to open.

Run `python -m scripts.keep_release` when the format version rises. It adds a ZIP to
tests/store/released/, which never changes afterwards. All of the data is simulated.
"""

import io
import json
import re
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

import emage_cluster as ec
from benchmarks.photographs import photograph, tailbud
from emage_cluster.formats.volume import npy_bytes
from emage_cluster.render.views import png
from emage_cluster.store.schema import MIGRATIONS
from tests.labs import import_lab, random_codes, write_table
from tests.visitor import attached, finished, root_of

RELEASED = Path(__file__).resolve().parents[1] / "tests" / "store" / "released"
GENES = [f"g{number}" for number in range(30)]

SITE_ADDRESSES = [
    "/api/spaces",
    "/api/spaces/flat/assays",
    "/api/analyses",
    *(f"/api/assay?id={assay_id}" for assay_id in ("A:0", "B:1", "photo")),
    "/pictures/raw?id=photo",
    "/analyses/1/files/jaccard.cdt",
    "/analyses/1/files/left_out.tsv",
    "/analyses/2/files/correlation.cdt",
    "/analyses/3/files/graded.gtr",
    "/analyses/3/files/region.npy",
    "/analyses/4/files/jaccard.txt",
    "/analyses/4/heatmap.npy",
    "/api/compendium/datasets",
]


def fill_site(db, folder: Path) -> None:
    """Every table, every level, and analyses that are current, behind and stale."""
    flat, solid = random_codes(1, 8, (70, 90)), random_codes(2, 6, (18, 20, 35))
    flat[7] = 0
    import_lab(db, folder, flat, "flat", np.pad(np.ones((66, 86), bool), 2), note="Simulated.")
    Image.fromarray(np.arange(70 * 90, dtype=np.uint8).reshape(70, 90)).save(folder / "photo.png")
    rows = [["id", "gene", "mask", "image"], ["photo", "β-Tub", "photo.png", "photo.png"]]
    options = ec.ImportOptions(thresholds=(100, 150, 200))
    ec.import_manifest(db, write_table(folder / "photo.tsv", rows), "flat", options)
    frame = {"origin": (-4, 0, 9), "voxel_size": (7.0, 2.0, 2.0), "orientation": "RAS"}
    import_lab(db, folder, solid, "solid", prefix="B", **frame)
    import_lab(db, folder, flat[:4], "changed", prefix="C")

    ec.analyse(db, "flat")
    ec.analyse(db, "flat", ec.AnalysisOptions.from_preset("recommended", per_gene=True))
    subset = ec.AnalysisOptions("strong,possible,weak", "graded", "average", GENES[:4], min_size=2)
    ec.analyse(db, "flat", subset, region=np.indices((70, 90))[1] < 80)
    ec.analyse(db, "solid", ec.AnalysisOptions(where={"stage": ["early", "late"]}))
    import_lab(db, folder, solid[:1], "solid", prefix="D")
    ec.analyse(db, "changed")
    ec.remove_assays(db, ["C:0"])

    ec.add_datasets(db, expression_table(folder), ec.DatasetOptions(tags=["simulated"]))
    names = [
        ["systematic", "standard", "aliases"],
        *([g, g.upper() + "X", f"old{g}"] for g in GENES),
    ]
    ec.load_gene_names(db, write_table(folder / "names.tsv", names))
    ec.load_gmt(db, write_table(folder / "sets.gmt", [["first", "the first ten", *GENES[:10]]]))


def expression_table(folder: Path) -> Path:
    values = np.random.default_rng(3).normal(size=(len(GENES), 6)).round(2).tolist()
    rows = [["id", *"abcdef"], *([gene, *row] for gene, row in zip(GENES, values, strict=True))]
    return write_table(folder / "table.tsv", rows)


def save_workspace(folder: Path) -> list[str]:
    """Make an entry of every kind, and download the workspace. Gives the addresses to compare."""
    client = ec.create_app(folder / "site.db", folder / "workspaces").test_client()
    table = {"table.tsv": expression_table(folder).read_bytes()}
    root = root_of(response := client.post("/tables", data={"files": attached(table)}))
    table_page = finished(client, response)["address"].removeprefix(root)

    def run(address: str, **form) -> str:
        """Post a form, in which a dictionary is files, and give the page of its result."""
        form = {name: attached(v) if isinstance(v, dict) else v for name, v in form.items()}
        return finished(client, client.post(root + address, data=form))["address"].removeprefix(
            root
        )

    viewer = run(f"{table_page}/cluster3", row_measure="pearson")
    run(f"{table_page}/cluster3", analysis="k-means", row_measure="euclidean", clusters=3)
    known = {"table_file": table, "classes_file": {"first.txt": "\n".join(GENES[:10]).encode()}}
    run("/microarrays/classify", **known)
    run("/microarrays/compare", **known, methods="pda", repeats=1)
    run("/microarrays/kmeans", table_file=table, clusters=2)
    run("/microarrays/pca", table_file=table)
    run("/microarrays/transform", table_file=table, fill="zero")
    run("/compendium/datasets", files={"mine.tsv": table["table.tsv"]})
    evaluation = run("/compendium/evaluation", methods="spell", sizes=2, queries=2)

    mask = np.pad(np.ones((30, 30), bool), ((20, 20), (30, 30)))
    run("/patterns", files={"mine_1.npy": npy_bytes(mask)}, space="flat")
    run("/spaces/flat/cluster")
    run("/points", values={"v.csv": b"x,y,g,h\n0,0,1,0\n4,2,1,1\n"}, space="spots", voxel_size=2)
    pixels = Image.fromarray(photograph(tailbud(), 0).pixels).reduce(3)
    batch = run("/photographs", files={"g1_1.png": png(pixels)})
    run(f"{batch}/template", name="tailbud", photograph=0, angle=0)
    run(f"{batch}/store")

    with client.get(f"{root}/workspace/download") as download:
        (folder / "workspace.db").write_bytes(download.data)
    return [
        *(f"/api/spaces/{space}/assays" for space in ("flat", "spots", "tailbud")),
        "/api/assay?id=g1_1",
        "/analyses/1001/files/jaccard.cdt",
        f"{viewer}api/table",
        f"/api{batch}/table.tsv",
        f"/api{evaluation}",
        "/api/compendium/datasets",
    ]


def saved_entries(client, root: str) -> list[dict]:
    """Each entry with a digest of its files. Its page and what that offers must still open."""
    found = []
    for entry in client.get(f"{root}/api/entries").json["items"]:
        page = client.get(entry["address"], follow_redirects=True)
        assert page.status_code == 200, entry
        for link in re.findall(r'href="([^"]+\.(?:zip|svg))"', page.text):
            with client.get(link) as download:
                assert download.status_code == 200 and download.data, link
        with client.get(f"{root}/entries/{entry['number']}/files.zip") as download:
            archive = zipfile.ZipFile(io.BytesIO(download.data))
        files = {member.filename: member.CRC for member in archive.infolist()}
        found.append({"kind": entry["kind"], "title": entry["title"], "files": files})
    return found


def contents(database: Path, addresses: list[str]) -> dict:
    """What a database holds, as the site and Python give it. Files are given in hexadecimal."""
    client = ec.create_app(database, database.parent / "visits").test_client()
    root = root_of(client.post("/workspace/restore")) if database.stem == "workspace" else ""
    found = {}
    for address in addresses:
        with client.get(root + address) as response:
            assert response.status_code == 200, (address, response.text)
            found[address] = response.json if response.is_json else response.data.hex()
    if root:
        found["entries"] = saved_entries(client, root)
    else:
        with ec.open_database(database) as db:
            found["dataset"] = ec.dataset_table(db, "table").values.tolist()
            found["enriched"] = [term.genes for term in ec.enrichment(db, GENES[:9], GENES)]
            found["alias"] = ec.search_compendium(db, "oldg3").query.problems
    return json.loads(json.dumps(found))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with ec.open_database(folder / "site.db") as db:
            fill_site(db, folder)
        addresses = {"site.db": SITE_ADDRESSES, "workspace.db": save_workspace(folder)}
        expected = {file: contents(folder / file, addresses[file]) for file in addresses}
        RELEASED.mkdir(exist_ok=True)
        path = RELEASED / f"format-{len(MIGRATIONS)}.zip"
        with zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("expected.json", json.dumps(expected, indent=1))
            for file in addresses:
                archive.write(folder / file, file)


if __name__ == "__main__":
    main()
