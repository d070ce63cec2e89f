"""The tables of a store, and their version."""

import sqlite3

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"seid")

# Audio has a table of its own, so that listing the labels does not page through it.
_STATEMENTS = f"""
CREATE TABLE state (revision TEXT NOT NULL);
INSERT INTO state VALUES ('');
CREATE TABLE labels (name TEXT PRIMARY KEY, ancestors TEXT NOT NULL, own_voice INTEGER NOT NULL);
CREATE TABLE examples (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL REFERENCES labels ON UPDATE CASCADE ON DELETE CASCADE,
    seconds REAL NOT NULL
);
CREATE INDEX examples_by_label ON examples (label);
CREATE TABLE audio (
    example TEXT PRIMARY KEY REFERENCES examples (id) ON DELETE CASCADE,
    sample_rate INTEGER NOT NULL,
    samples BLOB NOT NULL
);
CREATE TABLE vectors (
    example TEXT NOT NULL REFERENCES examples (id) ON DELETE CASCADE,
    space TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (example, space)
);
CREATE TABLE impressions (
    id TEXT PRIMARY KEY,
    space TEXT NOT NULL,
    vector BLOB NOT NULL,
    seconds REAL NOT NULL,
    path TEXT NOT NULL,
    regard INTEGER NOT NULL,
    reactions INTEGER NOT NULL,
    last_reaction REAL NOT NULL,
    label TEXT REFERENCES labels ON UPDATE CASCADE ON DELETE CASCADE
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT}
"""


def connect(uri: str, timeout_s: float = 0) -> sqlite3.Connection:
    """Opens a connection that leaves transactions to the caller, and overwrites whatever it deletes."""
    connection = sqlite3.connect(uri, timeout_s, isolation_level=None, check_same_thread=False, uri=True)
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF")
    return connection


def create(connection: sqlite3.Connection) -> None:
    for statement in _STATEMENTS.split(";"):  # executescript would commit the caller's transaction
        connection.execute(statement)


def is_blank(connection: sqlite3.Connection) -> bool:
    """Whether the database has no tables yet. Raises `ValueError` if it has, and is no store that can be read."""
    if connection.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
        return True
    if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise ValueError("it is another program's database")
    if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        raise ValueError(f"it has format {version} and this seidkit reads up to {FORMAT}; upgrade seidkit")
    return False
