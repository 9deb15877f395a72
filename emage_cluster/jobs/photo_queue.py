"""A batch of photographs under review, kept in the folder of the job that prepared it.

For photograph n there are `n.npz`, its raw image `n.raw` and the user's decisions `n.json`.
`shared.json` holds what applies to them all.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import msgspec

from emage_cluster.core.cache import remembered
from emage_cluster.core.errors import NotFoundError, UserError
from emage_cluster.core.photo_options import Adjustments, Staining
from emage_cluster.formats.manifest import format_manifest
from emage_cluster.formats.photo_batch import adjustment_cells
from emage_cluster.formats.raw_image import RawImage
from emage_cluster.jobs.entries import Entry
from emage_cluster.jobs.workspace import Workspace

if TYPE_CHECKING:
    from emage_cluster.spatial.photos.mapping import Fit
    from emage_cluster.spatial.photos.specimen import Specimen
    from emage_cluster.spatial.space import Space

KIND, STORED = "photographs", "mapped photographs"

Kept = TypeVar("Kept")


@dataclass(frozen=True)
class Review:
    """What the user has decided about one photograph."""

    id: str
    gene: str
    adjustments: Adjustments = field(default_factory=Adjustments)
    state: Literal["waiting", "accepted", "left out"] = "waiting"


@dataclass(frozen=True)
class Shared:
    """What a batch shares. `reference` is the photograph that gave the space its template."""

    staining: Staining
    space: str | None = None
    reference: int | None = None


def parsed(body: bytes, kind: type[Kept]) -> Kept:
    """A request's body as a `Review` or a `Staining`, whose fields are its keys."""
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UserError(str(error)) from error


@dataclass(frozen=True)
class PhotoQueue:
    """A batch. Photographs are numbered from 0."""

    workspace: Workspace
    entry: Entry

    @classmethod
    def open(cls, workspace: Workspace, number: int) -> PhotoQueue:
        """The batch that this entry holds."""
        return cls(workspace, workspace.entry(number, KIND))

    def __len__(self) -> int:
        return len(self.entry.facts["photographs"])

    def facts(self, index: int) -> dict[str, Any]:
        """What the upload said of a photograph: its `files`, other `columns` and `media_type`."""
        if not 0 <= index < len(self):
            raise NotFoundError(f"this batch has no photograph number {index}")
        found: dict[str, Any] = self.entry.facts["photographs"][index]
        return found

    @property
    def shared(self) -> Shared:
        return self._read("shared.json", Shared)

    def share(self, **changes: Any) -> None:
        """Change some of what the batch shares."""
        self._write("shared.json", replace(self.shared, **changes))

    def review(self, index: int) -> Review:
        """A photograph's decisions so far."""
        return self._read(f"{index}.json", Review)

    def decide(self, index: int, review: Review) -> None:
        """Save a photograph's decisions."""
        self.facts(index)
        self._write(f"{index}.json", review)

    def manifest(self) -> bytes:
        """A table that restores the review of every photograph that is not left out."""
        rows, shared = [], self.shared.staining
        for index in range(len(self)):
            review, facts = self.review(index), self.facts(index)
            if review.state != "left out":
                own = replace(review.adjustments, staining=review.adjustments.staining or shared)
                names = {"id": review.id, "gene": review.gene}
                rows.append(names | facts["files"] | adjustment_cells(own) | facts["columns"])
        return format_manifest(rows)

    def image(self, index: int) -> RawImage:
        """A photograph as it was uploaded."""
        media_type = self.facts(index)["media_type"]
        return RawImage(self.entry.file(f"{index}.raw").read_bytes(), media_type)

    def specimen(self, index: int) -> Specimen:
        """A photograph at working size, with its embryo."""
        from emage_cluster.formats.specimen import read_specimen

        path = self.entry.file(f"{index}.npz")
        return remembered((path, "specimen"), lambda: read_specimen(path))

    def fit(self, index: int, adjustments: Adjustments, space: Space) -> Fit:
        """A photograph on the batch's template."""
        from emage_cluster.spatial.photos.mapping import fit_specimen

        geometry = replace(adjustments, staining=None, corrections=())
        key = self.entry.folder, index, self.shared.space, msgspec.json.encode(geometry)
        return remembered(key, lambda: fit_specimen(self.specimen(index), space, geometry))

    def _read(self, name: str, kind: type[Kept]) -> Kept:
        return msgspec.json.decode(self.entry.file(name).read_bytes(), type=kind)

    def _write(self, name: str, value: object) -> None:
        self.workspace.write(self.entry, name, msgspec.json.encode(value))
