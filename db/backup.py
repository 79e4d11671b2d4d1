"""A backup is a ZIP file with a manifest and each table as PostgreSQL's COPY text.

Unlike a dump it needs no client program of a matching version, and it goes from any PostgreSQL to any other.
"""

import io
import os
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from psycopg2.sql import SQL, Composed, Identifier
from sqlalchemy import inspect

from core.secrets import key_fingerprint
from core.times import now, rfc3339
from db import installation, migrate
from db.app import db, read_one_snapshot, sql, transaction

MANIFEST = "manifest.json"
KEY = "secret-key"
_CHUNK_BYTES = 256 * 1024


class Table(msgspec.Struct):
    name: str
    columns: list[str]
    rows: int = 0

    @property
    def member(self) -> str:
        return f"tables/{self.name}.tsv"

    def copy(self, direction: str) -> Composed:
        columns = SQL(", ").join(map(Identifier, self.columns))
        return SQL("COPY {} ({}) {}").format(Identifier(self.name), columns, SQL(direction))


class Manifest(msgspec.Struct):
    """`tables` come after those that they refer to."""

    release: str
    revision: str
    created_at: str
    key_fingerprint: str | None
    tables: list[Table]
    sequences: dict[str, int]
    has_key: bool = False


def write(path: Path, key: str | None = None) -> Manifest:
    """One consistent moment, while work goes on. `key` goes in only if it is the database's.

    The file appears whole or not at all, and only its owner can read it.
    """
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".netledger-") as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive, transaction():
                manifest = _write_tables(archive)
                if key and key_fingerprint(key) == manifest.key_fingerprint:
                    archive.writestr(KEY, f"{key}\n")
                    manifest.has_key = True
                archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return manifest


def read_manifest(archive: ZipFile) -> Manifest:
    return msgspec.json.decode(archive.read(MANIFEST), type=Manifest)


def load(archive: ZipFile, manifest: Manifest) -> None:
    """In the current transaction: replace Netledger's tables with the backup's, and migrate them to this release."""
    cursor = _cursor()
    # By what is there, since the schema may be a later release's. Views that others built on it stop the restore.
    if installation.stored_revision():
        names = ["alembic_version", *installation.tables()]
        cursor.execute(SQL("DROP TABLE IF EXISTS {}").format(SQL(", ").join(map(Identifier, names))))
    migrate.upgrade(manifest.revision)
    for table in manifest.tables:
        with archive.open(table.member) as rows:
            cursor.copy_expert(table.copy("FROM STDIN"), rows, _CHUNK_BYTES)
        cursor.execute(SQL("ANALYZE {}").format(Identifier(table.name)))
    for name, value in manifest.sequences.items():
        sql("SELECT setval(to_regclass(quote_ident(%(name)s)), %(value)s)", name=name, value=value)
    migrate.upgrade()


def other_connections() -> int:
    """Of Netledger processes, on any machine."""
    others = """SELECT count(*) FROM pg_stat_activity
        WHERE datname = current_database() AND application_name = 'netledger' AND pid <> pg_backend_pid()"""
    return int(sql(others).scalar_one())


def _write_tables(archive: ZipFile) -> Manifest:
    read_one_snapshot()
    cursor = _cursor()
    if (revision := installation.stored_revision()) is None:
        raise installation.Mismatch(installation.NO_SCHEMA())
    schema, ours = inspect(db.session.connection()), installation.tables()
    tables = [
        Table(name, [column["name"] for column in schema.get_columns(name) if "computed" not in column])
        for name, _ in schema.get_sorted_table_and_fkc_names()
        if name and name in ours
    ]
    for table in tables:
        # COPY writes row by row, and the compressor is slow to start on each.
        with (
            archive.open(table.member, "w", force_zip64=True) as member,
            io.BufferedWriter(member, _CHUNK_BYTES) as rows,
        ):
            cursor.copy_expert(table.copy("TO STDOUT"), rows)
        table.rows = cursor.rowcount
    used = sql("SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema AND last_value > 0")
    sequences = {row.sequencename: row.last_value for row in used}
    fingerprint = installation.stored_fingerprint()
    return Manifest(version("netledger"), revision, rfc3339(now()), fingerprint, tables, sequences)


def _cursor() -> Any:
    sql(
        """SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0;
        SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3"""
    )
    return db.session.connection().connection.cursor()
