"""What readers of binary files share: gzip, and messages in place of exceptions."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from emage_cluster.core.errors import UserError

GZIP_START = b"\x1f\x8b"

_PIECE_BYTES = 2**20


def unpacked(file: io.BufferedReader) -> IO[bytes]:
    """A file's content, gzipped or not."""
    is_packed = file.peek().startswith(GZIP_START)
    return cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_packed else file


def read_up_to(file: IO[bytes], count: int) -> bytearray:
    """Read piece by piece, so that a wrong count costs no more than the bytes that are there."""
    data = bytearray()
    while len(data) < count and (piece := file.read(min(count - len(data), _PIECE_BYTES))):
        data += piece
    return data


@contextmanager
def reading(where: object) -> Iterator[None]:
    """Name the file in every problem met while reading it."""
    try:
        yield
    except UserError as error:
        raise UserError(str(error), where=where) from error
    except FileNotFoundError as error:
        raise UserError("no such file", where=where) from error
    except OSError as error:
        raise UserError(f"cannot be read: {error.strerror}", where=where) from error
    except MemoryError as error:
        raise UserError("there is not enough free memory to read it", where=where) from error


@contextmanager
def decoding() -> Iterator[None]:
    """Report a decoder's failure. Damaged bytes make the libraries raise almost any exception."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:
        raise UserError(f"the file is cut off or damaged ({error})") from error
