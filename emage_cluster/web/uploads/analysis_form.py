"""The form that clusters a space, or a branch of one of its trees, in a workspace."""

import re

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from emage_cluster.core.errors import UserError
from emage_cluster.core.limits import Limit
from emage_cluster.core.options import LINKAGES, PRESETS, SIMILARITIES, AnalysisOptions
from emage_cluster.jobs.analyses import ADDED, REGION, TREE, UPLOADED, cluster_space
from emage_cluster.jobs.patterns import SHEET, read_sheet
from emage_cluster.store.assays import spaces_by_id
from emage_cluster.web import arguments, fields, workspaces
from emage_cluster.web.arrivals import arrivals
from emage_cluster.web.context import database, open_analysis, open_atlas, visited_workspace
from emage_cluster.workflows.spatial import catalogue
from emage_cluster.workflows.spatial.atlas import Atlas
from emage_cluster.workflows.spatial.results import Result

routes = Blueprint("clustering", __name__)

_MOST_VALUES = 40  # a column with more is typed into, not ticked


@routes.get("/spaces/<space>/cluster")
def form(space: str) -> str:
    atlas, number = open_atlas(space), arguments.whole_number("analysis")
    parent, branch = _parent(atlas, number) if number else None, arguments.optional("branch")
    return render_template(
        "workspace/cluster.html",
        space=catalogue.space_details(atlas),
        options=parent.analysis.options if parent else AnalysisOptions(),
        similarities=SIMILARITIES,
        linkages=LINKAGES,
        presets=[(name, AnalysisOptions.from_preset(name).method) for name in PRESETS],
        parent=parent and parent.analysis,
        branch=parent.summary(branch) if parent and branch else None,
        own_count=len(_own_ids(atlas)),
        columns=_values_by_column(atlas),
    )


@routes.post("/spaces/<space>/cluster")
def start(space: str) -> ResponseReturnValue:
    atlas = open_atlas(space)
    options, rules = _options(atlas), fields.mask_rules()
    number = fields.whole_number("region_of")
    region_of = _parent(atlas, number).analysis.id if number else 0
    region = workspaces.receive("region", REGION) if arrivals("region") else None
    return workspaces.start(
        cluster_space,
        TREE,
        f"{space}: {options.describe()}" + " · in a region" * bool(region or region_of),
        "clustering.result",
        space=space,
        options=options,
        region_upload=region and region.number,
        rules=rules,
        region_of=region_of,
    )


@routes.get("/trees/<int:number>")
def result(number: int) -> ResponseReturnValue:
    entry = workspaces.current().entry(number, TREE)
    tree = url_for("pages.analysis", number=entry.facts["analysis"], q=entry.facts["search"])
    if entry.notes:
        return render_template("workspace/job.html", entry=entry, onward=("Open the tree", tree))
    return redirect(tree, 303)


def _options(atlas: Atlas) -> AnalysisOptions:
    """A field that was not sent keeps its default."""
    form = request.form
    chosen = fields.options(AnalysisOptions, form)
    chosen |= {"genes": _genes(atlas), "ids": _ids(atlas), "where": _where(atlas)}
    if "levels" in form:
        chosen["levels"] = [level for level in form.getlist("levels") if level]
    return AnalysisOptions.from_preset(fields.text("preset") or "emage", **chosen)


def _genes(atlas: Atlas) -> list[str]:
    """A gene's name may hold a space, so a line is split at spaces only if it names no gene."""
    pieces = filter(None, map(str.strip, re.split(r"[,;\t\r\n]", fields.text("genes"))))
    known = {assay.gene.casefold() for assay in atlas.assays}
    return [name for p in pieces for name in ([p] if p.casefold() in known else p.split())]


def _ids(atlas: Atlas) -> list[str]:
    """The IDs that were typed, as far as they lie within the chosen part of the space."""
    within = _ids_in_scope(atlas)
    typed = [piece.strip() for piece in re.split(r"[\t\r\n]", fields.text("ids")) if piece.strip()]
    if within and typed and not (typed := list(set(typed) & set(within))):
        raise UserError("none of these is among the chosen assays", where="IDs")
    return typed or within


def _ids_in_scope(atlas: Atlas) -> list[str]:
    if branch := fields.text("branch"):
        return _parent(atlas, fields.whole_number("analysis") or 0).source_ids(branch)
    if number := fields.whole_number("sheet"):
        return [each.id for each in read_sheet(workspaces.current().entry(number, SHEET))]
    if fields.text("scope") == "own":
        if not (ids := _own_ids(atlas)):
            raise UserError(f"you have added no patterns to space {atlas.space.name}")
        return ids
    return []


def _where(atlas: Atlas) -> dict[str, list[str]]:
    where = {
        column: [value for value in request.form.getlist(f"where:{column}") if value]
        or list(filter(None, map(str.strip, fields.text(f"among:{column}").splitlines())))
        for column in atlas.columns
    }
    Limit.SEARCH_TERMS.check(sum(map(len, where.values())))
    return {column: values for column, values in where.items() if values}


def _parent(atlas: Atlas, number: int) -> Result:
    parent = open_analysis(number)
    if parent.analysis.space != atlas.space.name:
        raise UserError(f"analysis {number} belongs to space {parent.analysis.space}")
    return parent


def _own_ids(atlas: Atlas) -> list[str]:
    holders = spaces_by_id(database(), "main") if visited_workspace() else {}
    return [assay_id for assay_id, space in holders.items() if space == atlas.space.name]


def _values_by_column(atlas: Atlas) -> dict[str, list[str] | None]:
    """The columns that tell assays apart, each with its values if they are few."""
    found = {
        column: {assay.columns.get(column, "") for assay in atlas.assays}
        for column in atlas.columns
    }
    return {
        column: sorted(values - {""}) if len(values) <= _MOST_VALUES else None
        for column, values in found.items()
        if len(values) > 1 and (column, values) != (ADDED, {UPLOADED, ""})  # asked in plain words
    }
