"""The file's layout, as the migrations that build it. docs/database.md describes it.

The format version is the number of migrations. Once released, a migration never changes.
"""

from collections.abc import Callable

from sqlite_utils import Database

from emage_cluster.store.compendium_tables import compendium_tables
from emage_cluster.store.spatial_tables import spatial_tables

APPLICATION_ID = int.from_bytes(b"EMCL")

MIGRATIONS: list[Callable[[Database], None]] = [spatial_tables, compendium_tables]
