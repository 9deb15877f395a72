"""Mapping photographs onto a template, and making a template from one."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from emage_cluster.clustering.blas import one_blas_thread
from emage_cluster.core.arrays import Bytes, Mask
from emage_cluster.core.errors import UserError, raise_together
from emage_cluster.core.levels import EXPRESSED
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.core.photo_options import Adjustments, Staining, check_angle
from emage_cluster.core.progress import Progress, silent
from emage_cluster.core.threads import parallel_map
from emage_cluster.formats.manifest import ManifestRow, format_manifest
from emage_cluster.formats.output import numbered_stem, write_whole
from emage_cluster.formats.patterns import read_template
from emage_cluster.formats.photo_batch import Photograph, adjustment_cells
from emage_cluster.formats.raw_image import RawImage, as_rgb, read_photograph
from emage_cluster.formats.reading import reading
from emage_cluster.render.photographs import corrected, photograph_image
from emage_cluster.render.views import png
from emage_cluster.spatial.annotation import is_at, pack_codes, unpack_codes
from emage_cluster.spatial.bricks import pack
from emage_cluster.spatial.photos.mapping import Fit, check_template, fit_specimen
from emage_cluster.spatial.photos.pose import Pose
from emage_cluster.spatial.photos.specimen import Specimen
from emage_cluster.spatial.space import Space
from emage_cluster.store.assays import NewAssay
from emage_cluster.store.database import Database, writing
from emage_cluster.store.spaces import StoredSpace, get_space
from emage_cluster.workflows.spatial.framing import space_with_frame
from emage_cluster.workflows.spatial.loading import ImportOptions, load_row
from emage_cluster.workflows.spatial.storing import Imported, store_assays

FilePath = str | os.PathLike[str]

_PREVIEW_SIDE = 600


@dataclass(frozen=True)
class MapOptions:
    """How to map a batch.

    Attributes
    ----------
    template
        A mask of the embryo, for a new space.
    out
        A folder for a picture of each result, and for `photographs.tsv`, which saves the poses.
    """

    staining: Staining = field(default_factory=Staining)
    template: FilePath | None = None
    rules: MaskRules = field(default_factory=MaskRules)
    out: FilePath | None = None
    replace: bool = False


class Mapped(NamedTuple):
    """How one photograph was mapped. `coverage` is the share of the template that is expressed."""

    id: str
    gene: str
    angle: float
    flip: bool
    coverage: float
    doubts: list[str]


def map_photographs(
    db: Database,
    batch: Sequence[Photograph],
    space: str,
    options: MapOptions | None = None,
    progress: Progress = silent,
) -> tuple[Imported, list[Mapped]]:
    """Store each photograph as an assay with its raw image: all of them, or none."""
    options, results = options or MapOptions(), []
    with writing(db), one_blas_thread():
        stored = _space(db, space, options)

        def mapped() -> Iterator[NewAssay]:
            problems = []
            work = parallel_map(lambda one: _map(one, stored.frame, options), batch)
            for outcome in work:
                if isinstance(outcome, UserError):
                    problems.append(str(outcome))
                else:
                    results.append(outcome[1:])
                    yield outcome[0]
            raise_together("nothing was stored:", problems)

        names = [(row.id, row.gene) for row, _ in batch]
        imported = store_assays(db, stored, names, mapped(), options.replace, progress)
        if options.out:
            _write_review(Path(options.out), batch, results)
    return imported, [result for result, _ in results]


def make_template(photograph: FilePath, angle: float | None = None, flip: bool = False) -> Mask:
    """The shape of the embryo in a photograph. Without an angle, its long axis is laid level."""
    check_angle(angle)
    pixels = read_photograph(Path(photograph))
    with reading(photograph):
        specimen = Specimen.prepare(pixels)
        return specimen.as_template(
            specimen.level_pose(flip) if angle is None else Pose(angle, flip)
        )


def template_image(specimen: Specimen, pose: Pose, size: int) -> Image.Image:
    """A photograph on the template that its own outline would give in this pose."""
    mask = specimen.as_template(pose)
    space = Space(mask.shape, (0, 0), None, pack(mask))
    fit = fit_specimen(specimen, space, Adjustments(*pose))
    return photograph_image(space, as_rgb(fit.picture(size)))


def add_template(db: Database, name: str, template: Mask) -> StoredSpace:
    """The space with this template, which is created if it is new."""
    frame = Space(template.shape, (0,) * template.ndim, None, pack(template))
    check_template(frame)
    return space_with_frame(db, name, frame, "this template")


def prepare(row: ManifestRow, rules: MaskRules) -> tuple[Specimen, RawImage]:
    """Read a row's photograph with what was drawn on it, and find the embryo."""
    if row.image is None:
        raise UserError("no photograph is named", where=row.place)
    pixels = read_photograph(row.image)
    shape = pixels.shape[:2]
    picture = Space(shape, (0, 0), None, pack(np.zeros(shape, np.bool_)))
    levels, image, faults = load_row(row, picture, ImportOptions(rules=rules))
    if faults or image is None:
        raise UserError("; ".join(faults).replace("the space is", "its photograph is"))
    with reading(row.image):
        drawn = unpack_codes(levels, shape) if row.patterns else None
        return Specimen.prepare(pixels, drawn), image


def final_codes(fit: Fit, adjustments: Adjustments, shared: Staining) -> Bytes:
    """The proposed levels, after the brush."""
    proposal = fit.proposal(adjustments.staining or shared)
    return corrected(proposal, adjustments.corrections, fit.space)


def coverage(codes: Bytes, space: Space) -> float:
    """The share of the template that is expressed."""
    return float(is_at(codes[space.template], EXPRESSED).mean())


def _space(db: Database, name: str, options: MapOptions) -> StoredSpace:
    if options.template:
        return add_template(db, name, read_template(Path(options.template), options.rules).values)
    try:
        stored = get_space(db, name)
    except UserError as error:
        advice = "A new space needs --template, which `emage-cluster template` can make"
        raise UserError(f"{error}. {advice}") from error
    check_template(stored.frame)
    return stored


def _map(
    photograph: Photograph, space: Space, options: MapOptions
) -> tuple[NewAssay, Mapped, bytes] | UserError:
    row, adjustments = photograph
    try:
        specimen, image = prepare(row, options.rules)
        with reading(row.image):
            fit = fit_specimen(specimen, space, adjustments)
            codes = final_codes(fit, adjustments, options.staining)
    except UserError as error:
        return error
    result = Mapped(row.id, row.gene, *fit.pose, coverage(codes, space), fit.doubts)
    assay = NewAssay(row.id, row.gene, row.columns, pack_codes(codes), image)
    return assay, result, _preview(fit, codes) if options.out else b""


def _preview(fit: Fit, codes: Bytes) -> bytes:
    fitted = as_rgb(fit.picture(_PREVIEW_SIDE))
    halves = [np.asarray(photograph_image(fit.space, fitted, levels)) for levels in (None, codes)]
    return png(Image.fromarray(np.hstack(halves)))


def _write_review(
    out: Path,
    batch: Sequence[Photograph],
    results: Sequence[tuple[Mapped, bytes]],
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    rows = []
    for number, ((row, given), (result, preview)) in enumerate(zip(batch, results, strict=True), 1):
        write_whole(out / f"{numbered_stem(number, row.id)}.png", [preview])
        paths = {title: os.path.relpath(path, out) for title, path in row.files.items()}
        # Its own staining only, so that new --thresholds still apply to the rest.
        cells = adjustment_cells(replace(given, angle=result.angle, flip=result.flip))
        rows.append({"id": row.id, "gene": row.gene, **paths, **cells, **row.columns})
    write_whole(out / "photographs.tsv", [format_manifest(rows)])
