"""The shapes of answer that routes share: pages of a list, trees, matrices, files."""

import mimetypes
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np
from flask import Response, jsonify, request
from PIL import Image
from werkzeug.exceptions import ServiceUnavailable

from emage_cluster.clustering.tree import Tree
from emage_cluster.core.arrays import Floats
from emage_cluster.core.errors import NotFoundError
from emage_cluster.core.limits import Limit
from emage_cluster.core.options import one_of
from emage_cluster.formats.report import format_report
from emage_cluster.render.views import png
from emage_cluster.web import arguments
from emage_cluster.workflows.records import Record
from emage_cluster.workflows.spatial.catalogue import flattened

Item = TypeVar("Item")
Content = bytes | Iterable[bytes | memoryview]

# A streamed download holds a thread, and perhaps a matrix, for as long as the visitor takes.
_download_turns = threading.BoundedSemaphore(Limit.DOWNLOADS.most)
_TURN_SECONDS = 3


def listed(name: str, items: Sequence[Item], record: Callable[[Item], Record]) -> Response:
    """One page of a list as JSON or, with `format=tsv`, all of it as a table called `name`.

    Only the items that are sent become records.
    """
    if _format("json", "tsv") == "tsv":
        rows = [flattened(record(item)) for item in items]
        columns = dict.fromkeys(title for row in rows for title in row)
        return download(f"{name}.tsv", format_report(list(columns), rows).encode())
    offset, limit = arguments.whole_number("offset", 0), arguments.whole_number("limit", 100)
    Limit.PAGE_ROWS.check(limit, "limit")
    page = [record(item) for item in items[offset : offset + limit]]
    following = offset + limit if page and offset + limit < len(items) else None
    return jsonify(items=page, total=len(items), offset=offset, next_offset=following)


def tree_record(tree: Tree) -> Record:
    """A tree for the viewer. Merge m joins `left[m]` and `right[m]` into node n + m."""
    left, right = tree.children.T.tolist()
    heights = tree.raised_heights.round(6).tolist()
    return {"left": left, "right": right, "heights": heights, "order": tree.order.tolist()}


def matrix(values: Floats) -> Response:
    """Rows of numbers as JSON or, with `format=float32`, as little-endian bytes."""
    if _format("json", "float32") == "float32":
        return Response(values.astype("<f4").tobytes(), mimetype="application/octet-stream")
    cells = values.round(6).astype(object)
    cells[np.isnan(values)] = None
    return jsonify(values=cells.tolist())


def picture(image: Image.Image) -> Response:
    """An image as PNG."""
    return Response(png(image), mimetype="image/png")


def download(name: str, content: Content) -> Response:
    """A file to save. Chunks are streamed, for a few visitors at once."""
    body = content if isinstance(content, bytes) else _streamed(content)
    response = Response(body, mimetype=mimetypes.guess_type(name)[0] or "application/octet-stream")
    plain_name = re.sub(r"[^\w.+-]+", "_", name, flags=re.ASCII)
    response.headers.set("Content-Disposition", "attachment", filename=plain_name)
    return response


def one_file(files: Mapping[str, Callable[[], Content]], name: str) -> Response:
    """The download of one of several files, each of which is made when it is asked for."""
    if name not in files:
        raise NotFoundError(f"found {name!r}; expected one of {', '.join(files)}")
    return download(name, files[name]())


def _streamed(chunks: Iterable[bytes | memoryview]) -> Iterator[bytes]:
    def stream() -> Iterator[bytes]:
        if not _download_turns.acquire(timeout=_TURN_SECONDS):
            raise ServiceUnavailable("the site is busy with other downloads; try again shortly")
        try:
            yield b""
            yield from map(bytes, chunks)
        finally:
            _download_turns.release()

    next(started := stream())  # takes the turn now, while a refusal can still be sent
    return started


def _format(*choices: str) -> str:
    return one_of(choices, request.args.get("format", choices[0]), "format")
