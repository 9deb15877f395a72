"""An analysis's files, heat maps and figures."""

from functools import partial

from flask import Blueprint, Response

from emage_cluster.formats.archive import zip_chunks
from emage_cluster.formats.output import Chunks, Files
from emage_cluster.web import arguments
from emage_cluster.web.context import open_analysis
from emage_cluster.web.responses import download, one_file
from emage_cluster.workflows.spatial.downloads import analysis_files
from emage_cluster.workflows.spatial.pictures import heat_map_file

routes = Blueprint("downloads", __name__, url_prefix="/analyses/<int:number>")


@routes.get("/files/<name>")
def file(number: int, name: str) -> Response:
    files = _files(number)

    def chunks(name: str) -> Chunks:  # the matrix is computed only once the download has its turn
        yield from files[name]()

    return one_file({each: partial(chunks, each) for each in files}, name)


@routes.get("/files.zip")
def archive(number: int) -> Response:
    files = _files(number)
    return download(f"analysis_{number}.zip", zip_chunks((name, files[name]()) for name in files))


@routes.get("/heatmap.<file_type>")
def heat_map(number: int, file_type: str) -> Response:
    branch = arguments.optional("branch")
    content = heat_map_file(open_analysis(number), branch, file_type, arguments.view())
    return download(f"heatmap_{branch or 'all'}.{file_type}", content)


@routes.get("/tree.<file_type>")
def tree(number: int, file_type: str) -> Response:
    from emage_cluster.workflows.spatial.figures import tree_figure

    clusters, width = arguments.whole_number("clusters"), arguments.figure_width()
    lines = (arguments.optional("names") or "").splitlines()
    names = dict(line.partition("=")[::2] for line in lines)
    content = tree_figure(open_analysis(number), file_type, clusters, names, width)
    return download(f"tree.{file_type}", content)


@routes.get("/grid.<file_type>")
def grid(number: int, file_type: str) -> Response:
    from emage_cluster.workflows.spatial.figures import grid_figure

    branch, show = arguments.optional("branch"), arguments.optional("show") or "annotation"
    columns = arguments.whole_number("columns", 8)
    content = grid_figure(
        open_analysis(number), file_type, branch, show, columns, arguments.figure_width()
    )
    return download(f"grid_{branch or 'all'}.{file_type}", content)


def _files(number: int) -> Files:
    return analysis_files(open_analysis(number), arguments.whole_number("clusters"))
