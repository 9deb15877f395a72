"""The jobs of a batch of photographs: preparing it, giving it a template, and storing it."""

from dataclasses import replace
from itertools import count

import msgspec

from emage_cluster.clustering.blas import one_blas_thread
from emage_cluster.core.errors import UserError, listing, raise_together
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.core.photo_options import Adjustments, Staining
from emage_cluster.core.threads import parallel_map
from emage_cluster.formats.patterns import read_template
from emage_cluster.formats.photo_batch import Photograph, batch_manifest, batch_of
from emage_cluster.formats.raw_image import RawImage
from emage_cluster.formats.reading import reading
from emage_cluster.formats.specimen import specimen_bytes
from emage_cluster.jobs.analyses import drop_stale_analyses
from emage_cluster.jobs.job import Facts, Job
from emage_cluster.jobs.photo_queue import STORED, PhotoQueue, Review, Shared
from emage_cluster.spatial.annotation import pack_codes
from emage_cluster.spatial.photos.pose import Pose
from emage_cluster.store.assays import NewAssay, spaces_by_id
from emage_cluster.store.spaces import get_space
from emage_cluster.workflows.spatial.catalogue import remove_assays
from emage_cluster.workflows.spatial.folders import within_upload
from emage_cluster.workflows.spatial.photographs import add_template, final_codes, prepare
from emage_cluster.workflows.spatial.storing import store_assays


@one_blas_thread()
def prepare_batch(job: Job, upload: int, staining: Staining, rules: MaskRules) -> Facts:
    """Decode an upload's photographs and masks, and find each embryo."""
    files = job.workspace.entry(upload)
    manifest = batch_manifest([files.file(name) for name in files.names()])
    batch = batch_of(within_upload(manifest, files.folder, files.names()), staining)
    [common, *others] = {one.adjustments.staining for one in batch}
    if common and not others:  # a saved table repeats the shared thresholds in every row
        staining = common
        batch = [Photograph(row, replace(given, staining=None)) for row, given in batch]

    def prepared(one: Photograph) -> tuple[dict[str, str], bytes, RawImage] | UserError:
        try:
            specimen, image = prepare(one.row, rules)
        except UserError as error:
            return error
        names = {title: files.name_of(path) for title, path in one.row.files.items()}
        return names, specimen_bytes(specimen), image

    facts, problems = [], []
    for index, outcome in enumerate(parallel_map(prepared, batch)):
        job.progress("Finding the embryos", index + 1, len(batch))
        if isinstance(outcome, UserError):
            problems.append(str(outcome))
            continue
        (row, adjustments), (names, specimen, image) = batch[index], outcome
        review = msgspec.json.encode(Review(row.id, row.gene, adjustments))
        for suffix, content in ("npz", specimen), ("raw", image.data), ("json", review):
            (job.folder / f"{index}.{suffix}").write_bytes(content)
        facts.append({"files": names, "columns": row.columns, "media_type": image.media_type})
    raise_together("some files could not be read:", problems)
    (job.folder / "shared.json").write_bytes(msgspec.json.encode(Shared(staining)))
    return {"photographs": facts}


def template_from_photograph(job: Job, batch: int, name: str, index: int, pose: Pose) -> Facts:
    """Make a space from one photograph's outline, and give it to the batch."""
    queue = PhotoQueue.open(job.workspace, batch)
    add_template(job.db, name, queue.specimen(index).as_template(pose))
    choose_space(queue, name, index)
    review = queue.review(index)
    posed = replace(review.adjustments, angle=pose.angle, flip=pose.flip)
    queue.decide(index, replace(review, adjustments=posed))
    return {"batch": batch}


def template_from_mask(job: Job, batch: int, name: str, upload: int) -> Facts:
    """Make a space from an uploaded mask, and give it to the batch."""
    mask = job.workspace.entry(upload).only_file()
    add_template(job.db, name, read_template(mask, MaskRules()).values)
    choose_space(PhotoQueue.open(job.workspace, batch), name)
    return {"batch": batch}


def choose_space(queue: PhotoQueue, name: str, reference: int | None = None) -> None:
    """Give a batch its template. What was pinned or painted on another one no longer applies."""
    if queue.shared.space not in (None, name):
        for index in range(len(queue)):
            review = queue.review(index)
            kept = Adjustments(staining=review.adjustments.staining)
            state = "waiting" if review.state == "accepted" else review.state
            queue.decide(index, replace(review, adjustments=kept, state=state))
    if queue.shared.space != name or reference is not None:
        queue.share(space=name, reference=reference)


@one_blas_thread()
def store_batch(job: Job, batch: int) -> Facts:
    """Store every photograph that is not left out, in place of what the batch stored before."""
    queue = PhotoQueue.open(job.workspace, batch)
    shared, reviews = queue.shared, list(enumerate(map(queue.review, range(len(queue)))))
    chosen = [(index, review) for index, review in reviews if review.state != "left out"]
    if not chosen or shared.space is None:
        raise UserError("there is nothing to store: choose a template, and keep a photograph")
    own = spaces_by_id(job.db, "main")
    for earlier in job.workspace.entries(STORED):
        if earlier.facts["batch"] == batch:
            remove_assays(job.db, [name for name, _ in earlier.facts["assays"] if name in own])
            job.supersede(earlier)
    drop_stale_analyses(job)
    space, ids = get_space(job.db, shared.space), _free_ids(job, [one.id for _, one in chosen])

    def assay(numbered: tuple[int, Review]) -> NewAssay:
        index, review = numbered
        with reading(review.id):
            fit = queue.fit(index, review.adjustments, space.frame)
            levels = pack_codes(final_codes(fit, review.adjustments, shared.staining))
        columns = queue.facts(index)["columns"]
        return NewAssay(ids[review.id], review.gene, columns, levels, queue.image(index))

    names = [(ids[review.id], review.gene) for _, review in chosen]
    imported = store_assays(job.db, space, names, parallel_map(assay, chosen), False, job.progress)
    return {"batch": batch, "space": space.name, "assays": names, "empty": imported.empty}


def _free_ids(job: Job, wanted: list[str]) -> dict[str, str]:
    """The ID to store each under. Another batch may hold one, or a site that was this workspace."""
    taken, ids = spaces_by_id(job.db), {name: name for name in wanted}
    if clashing := [name for name in ids if name in taken]:
        for name in clashing:
            numbered = (f"{name} ({number})" for number in count(2))
            ids[name] = next(each for each in numbered if each not in taken and each not in ids)
        job.note(
            f"Other assays have the IDs {listing(clashing)}. They are unchanged, and these were "
            f"stored as {listing(ids[name] for name in clashing)}."
        )
    return ids
