"""A posted form's fields, read with messages that name the field."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any, Literal, TypeVar, cast, get_args, get_type_hints

from flask import request

from emage_cluster.core.errors import UserError
from emage_cluster.core.mask_rules import MaskRules
from emage_cluster.core.options import one_of
from emage_cluster.web.arguments import is_on

Number = TypeVar("Number", int, float)

_DECIMAL_COMMA = re.compile(r"(?<![\d.])0,\d")  # it would pass for two numbers


def text(name: str) -> str:
    """What was typed, without the space around it."""
    return request.form.get(name, "").strip()


def numbers(
    name: str, kind: Callable[[str], Number], count: int | None = None, label: str = ""
) -> tuple[Number, ...]:
    """Numbers between commas or spaces, in all the fields of that name. None if they are empty."""
    typed = " ".join(request.form.getlist(name)).strip()
    try:
        found = tuple(map(kind, re.findall(r"[^\s,;×]+", typed)))
        is_doubtful = kind is float and not count and _DECIMAL_COMMA.search(typed)
        if len(found) in (0, count or len(found)) and not is_doubtful:
            return found
    except ValueError:
        pass
    noun = "whole numbers" if kind is int else "numbers with decimal points"
    raise _refusal(label or name, typed, f"{count or ''} {noun}, split by commas".lstrip())


def whole_number(name: str) -> int | None:
    """A whole number, unless the field is empty."""
    return _number(name, text(name), int) if text(name) else None


def options(definition: type, form: Mapping[str, str]) -> dict[str, Any]:
    """The fields that are named after a dataclass's attributes, as the types that it declares.

    Empty ones are left out, and so keep their defaults. The dataclass checks the values.
    """
    return {
        name: _value(name, typed, get_args(declared) or (declared,))
        for name, declared in get_type_hints(definition).items()
        if (typed := form.get(name, "").strip())
    }


def mask_rules() -> MaskRules:
    """The fields `labels` and `inside`."""
    inside = text("inside") and one_of(("nonzero", "zero"), text("inside"), "inside")
    return MaskRules(
        "all" if text("labels").lower() == "all" else numbers("labels", int) or None,
        cast(Literal["nonzero", "zero"], inside) or None,
    )


def free_name(stem: str, taken: Iterable[str]) -> str:
    """A name to propose: `stem`, or else `stem 2`, `stem 3` and so on."""
    numbered, used = (f"{stem} {number}" if number > 1 else stem for number in count(1)), set(taken)
    return next(name for name in numbered if name not in used)


def _value(name: str, typed: str, kinds: tuple[object, ...]) -> object:
    if bool in kinds:
        return is_on(typed)
    if str in kinds or any(typed in get_args(kind) for kind in kinds):
        return typed
    if float in kinds:
        return _number(name, typed, float)
    return _number(name, typed, int) if int in kinds else typed


def _number(name: str, typed: str, kind: Callable[[str], Number]) -> Number:
    try:
        if abs(number := kind(typed)) < 2**63:
            return number
    except ValueError:
        pass
    raise _refusal(name, typed, "a whole number" if kind is int else "a number")


def _refusal(name: str, typed: str, expected: str) -> UserError:
    return UserError(f"found {typed!r}; expected {expected}", where=name.replace("_", " "))
