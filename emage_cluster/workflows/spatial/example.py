"""The examples: real fly embryos in 2-D, and a simulated embryo in 3-D."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from emage_cluster.core.arrays import Array, Bytes
from emage_cluster.core.errors import UserError
from emage_cluster.core.levels import EXPRESSED
from emage_cluster.core.options import AnalysisOptions
from emage_cluster.core.progress import Progress, silent
from emage_cluster.formats.bundled import bundled
from emage_cluster.formats.manifest import THRESHOLDS
from emage_cluster.formats.raw_image import RawImage
from emage_cluster.render.views import png
from emage_cluster.spatial.annotation import pack_codes
from emage_cluster.spatial.bricks import pack
from emage_cluster.spatial.simulation import simulated_embryo
from emage_cluster.spatial.space import Space
from emage_cluster.store import assays, spaces
from emage_cluster.store.assays import NewAssay
from emage_cluster.store.database import Database, writing
from emage_cluster.workflows.spatial.analyse import analyse

BDGP, SIMULATED = "bdgp", "simulated-3d"

_BDGP_NOTE = (
    "Early Drosophila embryos, anterior left and dorsal up, from the Berkeley Drosophila Genome "
    "Project (BDGP), registered by Wu et al. 2016 (PNAS, doi:10.1073/pnas.1521171113). The levels "
    "are our thresholds on the stain (0.25, 0.4 and 0.6), not BDGP's annotation."
)
_SIMULATED_NOTE = (
    "Simulated data: made-up genes in a made-up embryo, to show the slices and projections."
)
_STAIN_CUTS = (50, 80, 120)  # in the file's units of 1/200
_STAIN_COLOURS = np.linspace((238, 234, 238), (34, 22, 110), 201).astype(np.uint8)


def import_example(db: Database, name: str = BDGP, progress: Progress = silent) -> None:
    """Store and analyse the space `bdgp` or `simulated-3d`, unless it is there already."""
    note, make = {BDGP: (_BDGP_NOTE, bdgp_assays), SIMULATED: (_SIMULATED_NOTE, _simulated)}[name]
    with writing(db):
        if name in spaces.space_names(db):
            if spaces.get_space(db, name).note != note:
                raise UserError(f"this database has a space of its own named {name}")
            return
        frame, new_assays = make()
        space = spaces.add_space(db, name, frame, note)
        holders = assays.spaces_by_id(db)
        for assay in new_assays:
            if assay.id in holders:
                raise UserError(
                    f"the example's ID {assay.id} is in use in space {holders[assay.id]}; "
                    "put the example in another database"
                )
            assays.put_assays(db, space, [assay])
        for count in (3, 2, 1) if name == BDGP else (3,):
            analyse(db, name, AnalysisOptions(EXPRESSED[:count]), progress=progress)
        if name == BDGP:
            analyse(db, name, AnalysisOptions.from_preset("recommended"), progress=progress)


def bdgp_assays() -> tuple[Space, Iterable[NewAssay]]:
    """The fly example's space and assays, not yet stored."""
    with np.load(bundled("data") / "bdgp" / "embryos.npz") as file:
        genes, template, stains = file["genes"].tolist(), file["template"], file["stain"]

    def assay(number: int, gene: str, stain: Bytes) -> NewAssay:
        photograph = np.where(template[..., None], _STAIN_COLOURS[stain], np.uint8(255))
        image = RawImage(png(Image.fromarray(photograph)), "image/png")
        return NewAssay(
            f"BDGP:{number}",
            gene,
            {THRESHOLDS: "0.25, 0.4, 0.6"},
            pack_codes(_codes(stain, _STAIN_CUTS)),
            image,
        )

    frame = Space(template.shape, (0, 0), None, pack(template))
    return frame, map(assay, range(1, len(genes) + 1), genes, stains)


def _simulated() -> tuple[Space, Iterable[NewAssay]]:
    frame, genes = simulated_embryo()
    return frame, (
        NewAssay(
            f"SIM:{number}",
            gene.name,
            {"territory": gene.territory, "source": "simulated"},
            pack_codes(_codes(gene.signal, (0.3, 0.55, 0.8))),
            None,
        )
        for number, gene in enumerate(genes, 1)
    )


def _codes(signal: Array, cuts: tuple[float, float, float]) -> Bytes:
    return np.digitize(signal, cuts).astype(np.uint8)
