"""A job as its own function sees it, inside the worker process."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emage_cluster.core.errors import UserError
from emage_cluster.core.limits import Limit
from emage_cluster.jobs.entries import Entry
from emage_cluster.jobs.workspace import Workspace
from emage_cluster.store.database import Database, writing
from emage_cluster.store.workspaces import has_changes, mark_finished

Facts = Mapping[str, Any] | None
"""What a job's function returns, for its page to show: values that JSON can hold."""

_REPORT_SECONDS = 0.2
_MESSAGE_LINES = 100


@dataclass
class Job:
    """What a job works with. Its rows in `db` and files in `folder` last only if it returns."""

    workspace: Workspace
    entry: Entry
    db: Database
    _reported: float = 0

    @property
    def folder(self) -> Path:
        """An empty folder for the job's files."""
        return self.entry.folder

    def progress(self, stage: str, done: int, total: int) -> None:
        """Say where the work stands. This is a `core.progress.Progress`."""
        is_new_stage = not self.entry.progress or self.entry.progress[0] != stage
        if is_new_stage or time.monotonic() > self._reported + _REPORT_SECONDS:
            self._reported = time.monotonic()
            self.entry.progress = stage, int(done), int(total)
            self.entry.save()

    def note(self, text: str) -> None:
        """Tell the user something about the result."""
        self.entry.notes.append(self.workspace.without_paths(text))

    def supersede(self, earlier: Entry) -> None:
        """Have an earlier entry removed, if this job succeeds."""
        self.entry.supersedes.append(earlier.number)


def perform(
    workspace: Workspace, number: int, work: Callable[[Job], Facts], limits: Mapping[str, int]
) -> str:
    """Run a job under the server's limits. Returns the user's mistake, if there was one."""
    for name, most in limits.items():
        Limit[name].most = most
    entry = workspace.entry(number)
    try:
        with workspace.open(read_only=False) as db, writing(db):
            entry.facts = dict(work(Job(workspace, entry, db)) or {})
            entry.has_rows = has_changes(db)
            workspace.check_room()
            entry.save()
            mark_finished(db, number)
    except UserError as error:
        lines = workspace.without_paths(str(error)).splitlines()
        if len(lines) > _MESSAGE_LINES:
            lines[_MESSAGE_LINES:] = [f"… and {len(lines) - _MESSAGE_LINES:,} more"]
        return "\n".join(lines)
    return ""
