"""Tokens that change with the data, under which what was loaded from it is remembered."""

import secrets
from typing import Literal

from emage_cluster.store.database import Database, schemas

Subject = Literal["gene_names", "gene_sets", "datasets"]


def new_token() -> str:
    """A token that no other state of any database has."""
    return secrets.token_hex(8)


def revision(db: Database, subject: Subject, schema: str | None = None) -> str:
    """The current token of one schema, or of all together; empty if nothing was ever stored."""
    return "".join(
        token
        for each in ([schema] if schema else schemas(db))
        for (token,) in db.execute(
            f"select token from {each}.revisions where subject = ?", [subject]
        )
    )


def revise(db: Database, subject: Subject) -> None:
    """Note a change."""
    db.execute("insert or replace into revisions values (?, ?)", [subject, new_token()])
