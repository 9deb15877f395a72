"""A request's query string, read with messages that name the argument."""

import math
from collections.abc import Callable
from typing import TypeVar, overload

from flask import request

from emage_cluster.core.errors import UserError
from emage_cluster.core.levels import EXPRESSED, Level, choose_levels
from emage_cluster.core.limits import Limit
from emage_cluster.core.options import FIGURE_WIDTH
from emage_cluster.render.views import View

Value = TypeVar("Value")


def required(name: str) -> str:
    """Text that must be there."""
    if not (text := request.args.get(name, "").strip()):
        raise UserError("this argument is needed", where=name)
    return text


def optional(name: str) -> str | None:
    """Text, unless it is absent or empty."""
    return request.args.get(name, "").strip() or None


def flag(name: str) -> bool:
    """Whether a switch is on."""
    return is_on(request.args.get(name, ""))


def is_on(text: str) -> bool:
    """Whether a switch's text means on."""
    return text.strip().lower() not in ("", "0", "false", "no", "off")


@overload
def whole_number(name: str) -> int | None: ...
@overload
def whole_number(name: str, default: int) -> int: ...
def whole_number(name: str, default: int | None = None) -> int | None:
    """A whole number, 0 or more."""
    number = _parsed(name, int, "a whole number, 0 or more", lambda found: 0 <= found < 2**31)
    return default if number is None else number


def number(name: str) -> float | None:
    """A finite number."""
    return _parsed(name, float, "a number", math.isfinite)


def levels() -> tuple[Level, ...]:
    """The levels that count as expression."""
    return choose_levels(",".join(request.args.getlist("levels")) or EXPRESSED)


def view() -> View:
    """How to look at the embryo."""
    return View(optional("axis"), whole_number("slice"), whole_number("size", View.size))


def figure_width() -> int:
    """A figure's width in millimetres."""
    return whole_number("width", FIGURE_WIDTH)


def window(height: int, width: int) -> tuple[slice, slice]:
    """The `rows` and `columns` of a matrix, each given as `start:stop:step`."""
    rows, columns = _span("rows", height), _span("columns", width)
    Limit.MATRIX_CELLS.check(len(range(height)[rows]) * len(range(width)[columns]))
    return rows, columns


def _span(name: str, length: int) -> slice:
    found = _parsed(
        name,
        lambda text: range(*map(int, text.split(":"))),
        f"start:stop or start:stop:step, within 0:{length}",
        lambda span: 0 <= span.start < span.stop <= length and 0 < span.step <= length,
    ) or range(length)
    return slice(found.start, found.stop, found.step)


def _parsed(
    name: str, parse: Callable[[str], Value], expected: str, is_valid: Callable[[Value], bool]
) -> Value | None:
    if (text := optional(name)) is None:
        return None
    try:
        if is_valid(value := parse(text)):
            return value
    except (ValueError, TypeError):
        pass
    raise UserError(f"found {text!r}; expected {expected}", where=name)
