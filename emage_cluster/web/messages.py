"""Messages are written for the command line. On the site, they name a form's fields instead."""

import re

LABELS = {
    "--blank": "Flags to blank",
    "--class": "Positive class",
    "--class-column": "Class column",
    "--coordinates": "Position columns",
    "--data-columns": "Data columns",
    "--id-column": "ID column",
    "--inside": "Masks are",
    "--labels": "Labels that count",
    "--layer": "AnnData layer",
    "--on": "Cases",
    "--origin": "Origin",
    "--quantiles": "Thresholds",
    "--replace": "Replace",
    "--template": "Template",
    "--thresholds": "Thresholds",
    "--values": "The values are",
    "--voxel-size": "Voxel size",
}
"""The field that stands for each flag, in every form that has one."""

_CHOICES = {"zero": "dark on light", "nonzero": "light on dark"}

_ADVICE = re.compile(
    rf"""
    `emage-cluster\ [^`]*`                        # a whole command, which stays as it is
    | (?P<verb>\b[Pp]ass\ )?
      (?P<python>`\w+`\ \()? `?                   # `values` (--values)
      (?<![\w-]) (?P<flag>{"|".join(LABELS)}) (?![\w-])
      (?:\ (?P<value>all|none|arrays|{"|".join(_CHOICES)}|\d+|[A-Z]+(?:,[A-Z]+)+)\b)?
      (?:\ or\ --quantiles)? `? (?(python)\))
    """,
    re.VERBOSE,
)
_ASIDE = re.compile(r" \((-[egklrsxy]|--test|--cross-validate)\)|, such as -g 2")


def reworded(message: str) -> str:
    """`Pass --labels all` becomes `Use “Labels that count: all”`."""
    return _ASIDE.sub("", _ADVICE.sub(_as_field, message))


def _as_field(found: re.Match[str]) -> str:
    verb, flag, value = found.group("verb", "flag", "value")
    if not flag:
        return found[0]
    setting = f": {_CHOICES.get(value, value).lower()}" if value else ""
    return {"Pass ": "Use ", "pass ": "use "}.get(verb, "") + f"“{LABELS[flag]}{setting}”"
