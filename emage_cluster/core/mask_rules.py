"""How to read a mask, for the command line, the site and Python alike."""

from dataclasses import dataclass
from typing import Literal

Labels = tuple[int, ...] | Literal["all"] | None


@dataclass(frozen=True)
class MaskRules:
    """The user's answers to the two questions that a mask can leave open."""

    labels: Labels = None
    """Which labels are the pattern (`--labels`). Without it, several labels are refused."""
    inside: Literal["nonzero", "zero"] | None = None
    """Which side is the pattern (`--inside`). Without it, a filled border is refused."""
