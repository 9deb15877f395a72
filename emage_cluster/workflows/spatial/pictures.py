"""Pictures of assays, genes, branches and regions, each on its space's embryo."""

from collections.abc import Sequence

from PIL import Image

from emage_cluster.core.levels import Level
from emage_cluster.core.options import one_of
from emage_cluster.formats.volume import npy_bytes, tiff_bytes
from emage_cluster.render import colours
from emage_cluster.render.views import View, png
from emage_cluster.spatial.region import Region, grow
from emage_cluster.store.assays import Assay
from emage_cluster.workflows.spatial.atlas import Atlas
from emage_cluster.workflows.spatial.results import Result
from emage_cluster.workflows.spatial.search import Query


def annotation_image(atlas: Atlas, assay: Assay, view: View) -> Image.Image:
    """An assay's levels in EMAGE's colours."""
    picture = colours.annotation_picture(atlas.codes(assay), atlas.frame.template)
    return atlas.camera.photograph(picture, view)


def query_image(query: Query, levels: Sequence[Level], view: View) -> Image.Image:
    """What a search by this assay or gene looks for."""
    picture = colours.annotation_picture(query.codes(levels), query.atlas.frame.template)
    return query.atlas.camera.photograph(picture, view)


def overlay_image(query: Query, hit: Query, levels: Sequence[Level], view: View) -> Image.Image:
    """What a query and a hit share, and what each has alone."""
    template = query.atlas.frame.template
    picture = colours.overlay_picture(query.mask(levels), hit.mask(levels), template)
    return query.atlas.camera.photograph(picture, view)


def region_picture(atlas: Atlas, region: Region, margin: float) -> colours.Picture:
    """A search region and its margin, ready for any view."""
    near = grow(region.present, margin, atlas.frame.spacing)
    return colours.region_picture(*region, near, atlas.frame.template)


def heat_image(result: Result, branch: str | None, view: View) -> Image.Image:
    """A branch's heat map. A projection shows the highest share along each line of sight."""
    atlas = result.atlas
    picture = atlas.remember(
        (result.analysis.run, "heat", branch),
        lambda: colours.heat_picture(result.heat_map(branch), atlas.frame.template),
    )
    return atlas.camera.photograph(picture, view)


def heat_map_file(result: Result, branch: str | None, file_type: str, view: View) -> bytes:
    """A branch's heat map as a `png` picture, or as its shares in a float32 `tif` or `npy`."""
    file_type = one_of(("png", "tif", "tiff", "npy"), file_type, "heat map type")
    if file_type == "png":
        return png(heat_image(result, branch, view))
    shares = result.heat_map(branch)
    if file_type == "npy":
        return npy_bytes(shares)
    return tiff_bytes(shares, result.atlas.frame.voxel_size)
