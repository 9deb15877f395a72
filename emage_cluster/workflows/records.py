"""The form in which workflows hand facts to the command line and the site."""

from typing import Any

Record = dict[str, Any]
"""Plain values, ready for JSON or a table."""
