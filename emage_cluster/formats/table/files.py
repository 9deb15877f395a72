"""From a path to its sheets, whatever the file is called: gzip, workbooks and encodings."""

import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from itertools import dropwhile, islice
from pathlib import Path

from emage_cluster.core.errors import UserError
from emage_cluster.core.limits import Limit
from emage_cluster.formats.reading import GZIP_START
from emage_cluster.formats.table.sheets import Sheet, TextSheet

FilePath = str | os.PathLike[str]

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_BLOCK_BYTES = 2**16
_NOT_TEXT = (
    "found binary data or an unknown encoding; "
    "expected a workbook, or text in UTF-8, UTF-16 or Windows-1252"
)


def open_sheets(source: FilePath) -> Iterator[Sheet]:
    """Yield a workbook's visible sheets, or a text file as one sheet."""
    path = Path(source)
    content = _read(path)
    if content.startswith(_WORKBOOK_STARTS):
        from emage_cluster.formats.table.workbook import workbook_sheets

        yield from workbook_sheets(content, path.name)
    else:
        yield TextSheet(path.name, _as_utf8(content, path.name))


def _read(path: Path) -> bytes:
    try:
        Limit.TABLE_BYTES.check(path.stat().st_size, path.name)
        with path.open("rb", buffering=0) as file:
            content = file.read() if path.is_file() else _drain(file.read, path.name)
    except OSError as error:
        raise UserError(error.strerror or str(error), where=path) from error
    if not content.startswith(GZIP_START):
        return content
    try:
        return _drain(gzip.GzipFile(fileobj=io.BytesIO(content)).read, path.name)
    except (OSError, EOFError, zlib.error) as error:
        problem = "found a gzip file that is damaged or cut short"
        raise UserError(problem, where=path.name) from error


def _drain(read: Callable[[int], bytes], name: str) -> bytes:
    """Read a stream whose length is not known beforehand."""
    content = io.BytesIO()
    while block := read(2**22):
        Limit.TABLE_BYTES.check(content.tell() + len(block), name)
        content.write(block)
    return content.getvalue()


def _as_utf8(content: bytes, name: str) -> bytes:
    """Convert text. ASCII reads alike in every encoding, so the library is shown what follows."""
    blocks = (content[at : at + _BLOCK_BYTES] for at in range(0, len(content), _BLOCK_BYTES))
    if telling := list(islice(dropwhile(bytes.isascii, blocks), 4)):
        import chardet

        encoding = chardet.detect(b"".join(telling), include_encodings=_ENCODINGS)["encoding"]
        if encoding is None:
            raise UserError(_NOT_TEXT, where=name)
        try:
            content = content if encoding == "utf-8" else content.decode(encoding).encode()
        except UnicodeError as error:
            raise UserError(_NOT_TEXT, where=name) from error
    if b"\0" in content:
        raise UserError(_NOT_TEXT, where=name)
    return content
