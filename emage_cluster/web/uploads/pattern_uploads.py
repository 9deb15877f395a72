"""A visitor's own patterns: the upload, the options for reading it, and its contact sheet."""

from collections.abc import Callable
from typing import cast
from urllib.parse import urlencode

from flask import Blueprint, Response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from emage_cluster.core.cache import remembered
from emage_cluster.core.errors import UserError
from emage_cluster.core.options import one_of
from emage_cluster.formats.archive import zip_chunks
from emage_cluster.formats.manifest import PATTERN_SUFFIX
from emage_cluster.formats.patterns import Thresholds, check_thresholds
from emage_cluster.formats.volume import tiff_bytes
from emage_cluster.jobs.entries import Entry
from emage_cluster.jobs.patterns import (
    MANIFEST,
    SHEET,
    UPLOAD,
    Contact,
    import_patterns,
    read_sheet,
    remove_patterns,
)
from emage_cluster.store.spaces import space_names
from emage_cluster.web import arguments, fields, responses, workspaces
from emage_cluster.web.context import database, open_atlas
from emage_cluster.workflows.records import Record
from emage_cluster.workflows.spatial import catalogue
from emage_cluster.workflows.spatial.folders import AUTO, FolderOptions, tables_among
from emage_cluster.workflows.spatial.framing import check_space_name
from emage_cluster.workflows.spatial.loading import ImportOptions

routes = Blueprint("patterns", __name__)

_ORDERS: dict[str, Callable[[Contact], float]] = {
    "import": lambda contact: 0,
    "smallest": lambda contact: contact.coverage,
    "largest": lambda contact: -contact.coverage,
    "outside": lambda contact: -contact.outside,
}
_MOST_CHOICES = 300


@routes.app_template_global()
def known_spaces() -> list[Record]:
    """The spaces that patterns can be added to."""
    return catalogue.list_spaces(database())


@routes.post("/patterns")
def upload() -> ResponseReturnValue:
    chosen = _options()  # first, so that a slip in the form does not leave an upload behind
    return _import(workspaces.receive("files", UPLOAD, "patterns.options"), *chosen)


@routes.post("/patterns/example")
def example() -> ResponseReturnValue:
    from emage_cluster.workflows.spatial.example_files import example_files

    with workspaces.current().adding(UPLOAD, "BDGP example", "patterns.options") as entry:
        for name, content in example_files():
            (entry.folder / name).write_bytes(content)
    note = "A few fly embryos from the Berkeley Drosophila Genome Project (Wu et al. 2016)."
    return _import(entry, FolderOptions(), ImportOptions(note=note))


@routes.get("/patterns/example.zip")
def example_archive() -> Response:
    from emage_cluster.workflows.spatial.example_files import example_files

    files = ((name, iter([content])) for name, content in example_files())
    return responses.download("example_patterns.zip", zip_chunks(files))


@routes.get("/spaces/<space>/template.tif")
def template(space: str) -> Response:
    frame = open_atlas(space).frame
    content = tiff_bytes(frame.template.astype("u1") * 255, frame.voxel_size)
    return responses.download("template.tif", content)


@routes.get("/patterns/<int:number>")
def options(number: int) -> str:
    workspace = workspaces.current()
    entry = workspace.entry(number, UPLOAD)
    names, earlier = entry.names(), _sheet_of(entry)
    pictures = sorted(filter(PATTERN_SUFFIX.search, names), key=lambda name: name.count("/"))
    return render_template(
        "workspace/pattern_options.html",
        entry=entry,
        names=names,
        tables=tables_among(names)[:_MOST_CHOICES],
        pictures=pictures[:_MOST_CHOICES],
        earlier=earlier,
        given=request.args or (earlier.facts["answers"] if earlier else {}),
    )


@routes.post("/patterns/<int:number>")
def read_again(number: int) -> ResponseReturnValue:
    return _import(workspaces.current().entry(number, UPLOAD), *_options())


@routes.get("/contact-sheets/<int:number>")
def sheet(number: int) -> str:
    workspace = workspaces.current()
    entry = workspace.entry(number, SHEET)
    atlas = open_atlas(entry.facts["space"])
    return render_template(
        "workspace/contact_sheet.html",
        entry=entry,
        space=catalogue.space_details(atlas),
        has_upload=any(each.number == entry.facts["upload"] for each in workspace.entries(UPLOAD)),
        manifest=MANIFEST,
    )


@routes.get("/api/contact-sheets/<int:number>")
def contacts(number: int) -> Response:
    entry = workspaces.current().entry(number, SHEET)
    order = _ORDERS[one_of(list(_ORDERS), arguments.optional("order") or "import", "order")]
    found = remembered((entry.folder, "sheet"), lambda: read_sheet(entry))
    return responses.listed("coverage", sorted(found, key=order), Contact._asdict)


@routes.post("/contact-sheets/<int:number>/remove")
def remove(number: int) -> ResponseReturnValue:
    entry = workspaces.current().entry(number, SHEET)
    return workspaces.start(remove_patterns, "removal", f"Removing {entry.title}", sheet=number)


def _options() -> tuple[FolderOptions, ImportOptions]:
    if fields.text("name"):
        check_space_name(fields.text("name"), "name")
    thresholds = cast(Thresholds, fields.numbers("thresholds", float, 3)) or None
    if thresholds:
        check_thresholds(thresholds)
    return FolderOptions(
        manifest=fields.text("manifest") or AUTO,
        template=fields.text("template") or AUTO,
        read_as=fields.text("read_as") or ("mask" if thresholds else AUTO),
        gene_from=fields.text("gene_from") or AUTO,
    ), ImportOptions(
        thresholds=thresholds,
        rules=fields.mask_rules(),
        origin=fields.numbers("origin", int)[::-1] or None,
        voxel_size=fields.numbers("voxel_size", float)[::-1] or None,
        replace=arguments.is_on(fields.text("replace")),
    )


def _import(entry: Entry, folder: FolderOptions, options: ImportOptions) -> ResponseReturnValue:
    answers = {name: value for name, value in request.form.items() if value}
    space = _space_for(entry)
    return workspaces.start(
        import_patterns,
        SHEET,
        f"{entry.title} in {space}",
        "patterns.sheet",
        back=f"{url_for('patterns.options', number=entry.number)}?{urlencode(answers)}",
        upload=entry.number,
        space=space,
        folder_options=folder,
        options=options,
        answers=answers,
    )


def _space_for(entry: Entry) -> str:
    """The space that was chosen, or else a name for a new one."""
    taken, earlier = space_names(database()), _sheet_of(entry)
    if chosen := request.form.get("space"):
        return open_atlas(chosen).space.name
    name = fields.text("name")
    if earlier and "space" not in earlier.facts["answers"] and name in ("", earlier.facts["space"]):
        return str(earlier.facts["space"])  # reading the files again frees the name that they had
    if name in taken:
        raise UserError(f"there is a space named {name} already; add to it, or choose another name")
    return name or fields.free_name("my patterns", taken)


def _sheet_of(upload: Entry) -> Entry | None:
    sheets = workspaces.current().entries(SHEET)
    return next((each for each in sheets if each.facts["upload"] == upload.number), None)
