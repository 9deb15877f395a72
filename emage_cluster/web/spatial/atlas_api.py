"""JSON for spaces, assays and names."""

from flask import Blueprint, Response

from emage_cluster.core.levels import EXPRESSED
from emage_cluster.store.spaces import space_names
from emage_cluster.web import arguments, responses
from emage_cluster.web.context import database, open_assay, open_atlas
from emage_cluster.workflows.records import Record
from emage_cluster.workflows.spatial import catalogue
from emage_cluster.workflows.spatial.genes import by_gene, replicates

routes = Blueprint("atlas_api", __name__, url_prefix="/api")


@routes.get("/spaces")
def spaces() -> Response:
    return responses.listed("spaces", catalogue.list_spaces(database()), dict)


@routes.get("/spaces/<space>")
def space(space: str) -> Record:
    return catalogue.space_details(open_atlas(space))


@routes.get("/spaces/<space>/assays")
def assays(space: str) -> Response:
    atlas = open_atlas(space)
    found = atlas.assays
    if gene := arguments.optional("gene"):
        found = atlas.gene_assays(gene)
        odd = replicates(atlas, found, EXPRESSED).odd
        records = [catalogue.assay_record(assay) | {"odd": assay.id in odd} for assay in found]
        return responses.listed(f"{gene}_assays", records, dict)
    if query := arguments.optional("q"):
        found = [found[at] for match in atlas.names.search(query) for at in match.items]
    return responses.listed(f"{space}_assays", found, catalogue.assay_record)


@routes.get("/spaces/<space>/genes")
def genes(space: str) -> Response:
    atlas, levels = open_atlas(space), arguments.levels()
    found = by_gene(atlas.assays)
    if query := arguments.optional("q"):
        assays = atlas.assays
        named = (assays[at].gene for match in atlas.names.search(query) for at in match.items)
        found = {gene: found[gene] for gene in named}
    return responses.listed(
        f"{space}_genes",
        list(found.values()),
        lambda each: replicates(atlas, each, levels)._asdict(),
    )


@routes.get("/assay")
def assay() -> Record:
    return catalogue.assay_details(*open_assay(arguments.required("id")))


@routes.get("/names")
def names() -> Record:
    start, space = arguments.required("q"), arguments.optional("space")
    atlases = map(open_atlas, [space] if space else space_names(database()))
    found = [
        {"name": name, "space": atlas.space.name}
        for atlas in atlases
        for name in atlas.names.complete(start)
    ]
    return {"items": sorted(found, key=lambda entry: len(entry["name"]))[:8]}
