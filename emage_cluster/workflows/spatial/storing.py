"""The rules by which new assays join a space, whatever they were made from."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from emage_cluster.core.errors import raise_together
from emage_cluster.core.levels import CHOOSABLE
from emage_cluster.core.progress import Progress
from emage_cluster.formats.manifest import name_problems
from emage_cluster.store.assays import NewAssay, put_assays, spaces_by_id
from emage_cluster.store.database import Database
from emage_cluster.store.spaces import StoredSpace, record_change


class Imported(NamedTuple):
    """What an import stored. `empty` lists the IDs that show no expression."""

    space: str
    added: int
    replaced: int
    empty: list[str]


class Intake:
    """Assays on their way into the space of some name. Use it within one `writing(db)` block."""

    def __init__(self, db: Database, space: str, replace: bool) -> None:
        self._db, self._space, self._replace = db, space, replace
        self._taken, self._own = spaces_by_id(db), spaces_by_id(db, "main")
        self._ids: list[str] = []
        self._empty: list[str] = []

    def clashes(self, assay_id: str) -> list[str]:
        """Why this ID cannot be stored, if it cannot."""
        if assay_id not in self._taken:
            return []
        if assay_id not in self._own:
            return ["this ID belongs to one of the site's assays"]
        if (holder := self._own[assay_id]) != self._space:
            return [f"this ID belongs to space {holder}; IDs are unique in a database"]
        return [] if self._replace else ["this ID is already stored; --replace replaces it"]

    def put(self, space: StoredSpace, assays: Sequence[NewAssay]) -> None:
        """Store assays whose IDs do not clash."""
        put_assays(self._db, space, assays)
        self._ids += [assay.id for assay in assays]
        self._empty += [assay.id for assay in assays if assay.levels.keys().isdisjoint(CHOOSABLE)]

    def finish(self, space: StoredSpace) -> Imported:
        """Mark the space's analyses as out of date, and say what was stored."""
        replaced = sum(assay_id in self._own for assay_id in self._ids)
        record_change(self._db, space, only_added=not replaced)
        return Imported(space.name, len(self._ids) - replaced, replaced, self._empty)


def store_assays(
    db: Database,
    space: StoredSpace,
    names: Sequence[tuple[str, str]],
    new_assays: Iterable[NewAssay],
    replace: bool,
    progress: Progress,
) -> Imported:
    """Check every ID and gene in `names`, and only then draw the assays. Call while `writing`."""
    intake, seen, problems = Intake(db, space.name, replace), set(), []
    for assay_id, gene in names:
        found = name_problems(assay_id, gene) + intake.clashes(assay_id)
        if assay_id in seen:
            found.append("repeated ID")
        seen.add(assay_id)
        problems += [f"{assay_id or gene}: {problem}" for problem in found]
    raise_together("nothing was stored:", problems)
    for done, assay in enumerate(new_assays, 1):
        intake.put(space, [assay])
        progress("Storing", done, len(names))
    return intake.finish(space)
