"""The migration that makes spaces, assays and analyses."""

from sqlite_utils import Database


def spatial_tables(db: Database) -> None:
    """Create the tables."""
    for statement in (
        """create table spaces (
            key integer primary key,
            name text not null unique,
            note text not null,
            shape text not null,
            origin text not null,
            voxel_size text not null,
            orientation text,
            revision text not null,
            lineage text not null,
            template_bricks blob not null,
            template_words blob not null
        )""",
        """create table assays (
            key integer primary key,
            space integer not null references spaces on delete cascade,
            id text not null unique,
            gene text not null,
            columns text not null
        )""",
        "create index assays_by_space on assays (space)",
        """create table domains (
            assay integer not null references assays on delete cascade,
            level integer not null,
            bricks blob not null,
            words blob not null,
            primary key (assay, level)
        )""",
        """create table images (
            assay integer primary key references assays on delete cascade,
            media_type text not null,
            data blob not null
        )""",
        """create table analyses (
            key integer primary key autoincrement,
            space integer not null references spaces on delete cascade,
            fingerprint text not null,
            options text not null,
            release text not null,
            created text not null,
            revision text not null,
            lineage text not null,
            member_count integer not null,
            left_out_count integer not null,
            region_bricks blob,
            region_words blob,
            members text not null,
            left_out text not null,
            children blob not null,
            heights blob not null,
            unique (space, fingerprint)
        )""",
    ):
        db.execute(statement)
