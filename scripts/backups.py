"""`netledger backup` and `restore`: which file, which secret key, and what may be overwritten."""

import dataclasses
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import click
import msgspec

from actors.restored import end_unfinished_work
from core.config import Config
from core.secrets import key_fingerprint
from core.times import now
from db import audit, backup, installation
from db.app import transaction
from db.backup import Manifest
from scripts.launcher.environment import known_key
from scripts.launcher.errors import LaunchError
from scripts.launcher.home import BACKUPS, SECRET_KEY, replace_secret
from scripts.launcher.maintenance import home_database


def back_up(config: Config, destination: Path, with_key: bool | None) -> None:
    path = _dated(destination, "netledger") if destination.is_dir() else destination
    if path.suffix.lower() != ".zip":
        raise LaunchError(f"{path} is no folder. Make it, or give a file name that ends in .zip.")
    if path.exists():
        raise LaunchError(f"{path} exists already. Give another name, or a folder.")
    key = known_key(config)
    with home_database(config):
        # A key that Netledger made up is nowhere else. One that is given has a keeper already.
        _write(path, key if with_key or (with_key is None and not config.secret_key) else None)


def restore(config: Config, path: Path, *, replace: bool, accept_new_key: bool) -> None:
    with _opened(path) as archive:
        manifest = backup.read_manifest(archive)
        if manifest.revision not in installation.revisions():
            raise LaunchError(f"The backup is from a later Netledger ({manifest.release}). Install that release.")
        old_key = known_key(config)
        inside = archive.read(backup.KEY).decode().strip() if manifest.has_key else None
        key = config.secret_key or inside or old_key
        if not accept_new_key and not (key and key_fingerprint(key) == manifest.key_fingerprint):
            where = f"`unzip -p {path} {backup.KEY}` prints it" if inside else "If it is lost, add --accept-new-key"
            raise LaunchError(f"Set NETLEDGER_SECRET_KEY to the key that the backup was made with. {where}.")
        with home_database(dataclasses.replace(config, secret_key=key), create=True):
            _make_room(config, replace, None if config.secret_key else old_key)
            _load(archive, manifest)
            if key and not config.secret_key:
                replace_secret(config.home / SECRET_KEY, key)
                click.echo(f"The secret key is in {config.home / SECRET_KEY}.")
    click.echo(f"Restored {_rows(manifest):,} rows, as they were at {manifest.created_at[:19]}Z.")


def _write(path: Path, key: str | None) -> None:
    try:
        manifest = backup.write(path, key)
    except OSError as error:
        raise LaunchError(f"Cannot write {path}: {error.strerror}.") from None
    click.echo(f"Wrote {_rows(manifest):,} rows to {path}")
    if manifest.has_key:
        click.echo("It holds the secret key, so whoever can read it can read every stored credential.")
    else:
        click.echo("The secret key is not in it. Keep that too: the credentials cannot be restored without it.")


def _make_room(config: Config, replace: bool, old_key: str | None) -> None:
    with transaction():
        if backup.other_connections():
            raise LaunchError("Netledger is using this database. Stop it on every machine, then restore.")
        if installation.stored_revision() is None:
            return
    if not replace:
        raise LaunchError("This database is not empty. Add --replace to back it up and replace it.")
    (config.home / BACKUPS).mkdir(mode=0o700, parents=True, exist_ok=True)
    _write(_dated(config.home / BACKUPS, "before-restore"), old_key)


def _load(archive: ZipFile, manifest: Manifest) -> None:
    with transaction():
        backup.load(archive, manifest)
        installation.record(replace_key=True)
        end_unfinished_work()
        audit.record(audit.COMMAND_LINE, "System", "Restored backup", manifest.created_at)


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        archive = ZipFile(path)
        backup.read_manifest(archive)
        if damaged := archive.testzip():
            raise BadZipFile(f"{damaged} has a wrong checksum")
    except (BadZipFile, KeyError, EOFError, OSError, zlib.error, msgspec.DecodeError) as error:
        raise LaunchError(f"{path} is damaged, or is no Netledger backup: {error}") from None
    with archive:
        yield archive


def _dated(folder: Path, stem: str) -> Path:
    return folder / f"{stem}-{now():%Y%m%dT%H%M%SZ}.zip"


def _rows(manifest: Manifest) -> int:
    return sum(table.rows for table in manifest.tables)
