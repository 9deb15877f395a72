"""A workspace's own pages: what it holds, how its jobs stand, and leaving it."""

import shutil
from functools import partial

from flask import (
    Blueprint,
    Response,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from flask.typing import ResponseReturnValue

from emage_cluster.core.errors import UserError
from emage_cluster.formats.archive import zip_chunks
from emage_cluster.jobs import queue
from emage_cluster.jobs.entries import Entry, file_chunks
from emage_cluster.jobs.saving import restore, save_workspace, saved_entries
from emage_cluster.web import responses, workspaces
from emage_cluster.web.context import visited_workspace
from emage_cluster.web.mounting import SITE_ROOT
from emage_cluster.workflows.records import Record

routes = Blueprint("workspace", __name__)


@routes.get("/workspace")
def home() -> str:
    site, workspace = workspaces.everyones().site, visited_workspace()
    entries = workspace.entries() if workspace else []
    return render_template(
        "workspace/home.html",
        entries=[entry for entry in reversed(entries) if not entry.is_spent],
        saved=[] if workspace else [entry for entry in saved_entries(site) if not entry.is_spent],
    )


@routes.get("/entries/<int:number>")
def job(number: int) -> ResponseReturnValue:
    entry = workspaces.current().entry(number)
    if entry.is_spent:
        return redirect(url_for(".home"), 303)
    if workspaces.address_of(entry) != url_for(".job", number=number):
        return workspaces.show(entry)
    return render_template("workspace/job.html", entry=entry)


@routes.get("/api/entries")
def entries() -> Response:
    return responses.listed("entries", workspaces.current().entries(), _record)


@routes.get("/api/entries/<int:number>")
def entry(number: int) -> Record:
    return _record(workspaces.current().entry(number))


@routes.get("/entries/<int:number>/files/<path:name>")
def file(number: int, name: str) -> Response:
    path = _finished(number).file(name)
    # Never under its own type: a browser would run an uploaded page.
    return send_file(path, "application/octet-stream", as_attachment=True)


@routes.get("/entries/<int:number>/files.zip")
def archive(number: int) -> Response:
    found = _finished(number)
    return responses.download(f"{found.kind}_{number}.zip", zip_chunks(found.contents()))


@routes.post("/entries/<int:number>/cancel")
def cancel(number: int) -> ResponseReturnValue:
    workspace = workspaces.current()
    queue.cancel(workspace, found := workspace.entry(number))
    return workspaces.show(found)


@routes.post("/entries/<int:number>/remove")
def remove(number: int) -> ResponseReturnValue:
    workspace = workspaces.current()
    if (found := workspace.entry(number)).is_unfinished:
        raise UserError("this job has not ended; cancel it first")
    workspace.remove(found)
    return redirect(url_for(".home"), 303)


@routes.get("/workspace/download")
def download() -> Response:
    workspace, room = workspaces.current(), workspaces.everyones().waiting_room()
    tidy = partial(shutil.rmtree, room, ignore_errors=True)
    try:
        response = responses.download("workspace.db", file_chunks(room / "workspace.db"))
        save_workspace(workspace, room / "workspace.db")  # the chunks are read later
    except BaseException:
        tidy()
        raise
    response.content_length = (room / "workspace.db").stat().st_size
    response.call_on_close(tidy)
    return response


@routes.post("/workspace/restore")
def reopen() -> ResponseReturnValue:
    if visited_workspace():
        raise UserError("saved results open in a new workspace, and this one is in use")
    restore(workspaces.current())
    return redirect(url_for(".home"), 303)


@routes.post("/workspace/delete")
def delete() -> ResponseReturnValue:
    if workspace := visited_workspace():
        workspace.delete()
    return redirect(f"{request.environ[SITE_ROOT]}/workspace?deleted=1", 303)


def _finished(number: int) -> Entry:
    found = workspaces.current().entry(number)
    return workspaces.current().entry(number, found.kind)


def _record(entry: Entry) -> Record:
    return {
        "number": entry.number,
        "kind": entry.kind,
        "title": entry.title,
        "state": entry.state,
        "progress": entry.progress,
        "message": entry.message,
        "notes": entry.notes if entry.state == "done" else [],
        "address": workspaces.address_of(entry),
    }
