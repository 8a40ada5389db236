"""Backups: a zip with a file of JSON rows for each table, which either database can read."""

import base64
import json
import os
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection, connections, models, transaction
from django.db.models.signals import post_migrate

from accounts.models import User
from authoring.models import Baseline
from courses.models import Course, Revision
from courses.snapshots import snapshot
from parley.database import are_known, exclusively, has_table, latest_migrations, migrate

FORMAT = "Parley backup 1"
# A changed byte can look like a bad offset, a password, an unknown method or a missing file.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(LookupError, TypeError, ValueError),
)
Table = type[models.Model]


def _tables(registry: Any) -> dict[str, Table]:
    found = registry.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in found if not model._meta.proxy}


def _fields(model: Table) -> list[Any]:
    """Those that have a column."""
    return [each for each in model._meta.get_fields() if each.concrete and not each.many_to_many]


def _as_text(value: Any) -> str:
    """Spell what JSON cannot, in the way that its field's `to_python` reads back."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)


def _write_table(archive: zipfile.ZipFile, model: Table) -> dict[str, Any]:
    fields = _fields(model)
    columns = [field.attname for field in fields]
    holds_files = any(isinstance(field, models.BinaryField) for field in fields)
    rows = model._base_manager.order_by("pk").values_list(*columns)
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    count = 0
    with archive.open(f"{model._meta.db_table}.jsonl", "w", force_zip64=True) as file:
        for row in rows.iterator(chunk_size=1 if holds_files else 200):
            file.write(f"{encode(row)}\n".encode())
            count += 1
    return {"columns": columns, "rows": count}


def _is_of_this_site(archive: zipfile.ZipFile, manifest: Any) -> bool:
    """Two sites never make the same row in the same microsecond, so one such row settles it."""
    holds_any = False
    for model, made in [(Revision, "created_at"), (User, "date_joined")]:
        table = model._meta.db_table
        with archive.open(f"{table}.jsonl") as file:
            for line in file:
                holds_any = True
                row = dict(zip(manifest["tables"][table]["columns"], json.loads(line), strict=True))
                if model._base_manager.filter(pk=row["id"], **{made: row[made]}).exists():
                    return True
    return not holds_any


def _check_replaceable(path: Path) -> None:
    if not path.exists() or not path.stat().st_size:
        return
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            manifest = json.loads(archive.read("manifest.json"))
            if manifest["format"] == FORMAT and _is_of_this_site(archive, manifest):
                return
            what = "a backup of another site"
        except DAMAGE:
            what = "not a backup, or is a damaged one"
    raise CommandError(f"{path} exists and is {what}. Choose another name.")


def write_backup(path: Path) -> None:
    """Write everything to `path`, readable by its owner alone. A failure leaves `path` alone."""
    _check_replaceable(path)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".parley-") as folder:
        draft = Path(folder, "backup")
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                with snapshot():
                    tables = {name: _write_table(archive, m) for name, m in _tables(apps).items()}
                manifest = {
                    "format": FORMAT,
                    "migrations": list(latest_migrations().items()),
                    "tables": tables,
                    # A key that the operator set is theirs to keep. One that Parley made is not.
                    "secret_key": None if os.environ.get("SECRET_KEY") else settings.SECRET_KEY,
                }
                archive.writestr("manifest.json", json.dumps(manifest))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _read_manifest(path: Path) -> Any:
    """Return the manifest of a backup in which every byte and row is accounted for."""
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            manifest = json.loads(archive.read("manifest.json"))
            # Reading a member to its end checks its CRC.
            if manifest["format"] == FORMAT and all(
                sum(1 for _ in archive.open(f"{name}.jsonl")) == table["rows"]
                for name, table in manifest["tables"].items()
            ):
                return manifest
        except DAMAGE:
            pass
    raise CommandError(f"{path} is damaged or is not a Parley backup. Nothing was changed.")


def _holds_data() -> bool:
    """Say whether there is more here than a first start makes."""
    bundled = [folder.name for folder in settings.CONTENT_DIR.glob("*/")]
    data: list[models.QuerySet[Any]] = [
        User.objects.all(),
        Course.objects.exclude(slug__in=bundled),
        Baseline.objects.exclude(name=Baseline.BUNDLED),  # something was imported by hand
    ]
    return any(has_table(rows.model._meta.db_table) and rows.exists() for rows in data)


def _load_table(archive: zipfile.ZipFile, model: Table, columns: list[str]) -> None:
    table, db = model._meta.db_table, connections["default"]
    by_name = {field.attname: field for field in _fields(model)}
    fields = [by_name[column] for column in columns]
    # Plain SQL, since saving a model would set its automatic dates to today.
    names = ", ".join(f'"{field.column}"' for field in fields)
    insert = f'INSERT INTO "{table}" ({names}) VALUES ({", ".join("%s" for _ in fields)})'
    with archive.open(f"{table}.jsonl") as file, connection.cursor() as cursor:
        while lines := file.readlines(2**20):
            rows = (zip(fields, json.loads(line), strict=True) for line in lines)
            values = [[f.get_db_prep_save(f.to_python(v), db) for f, v in row] for row in rows]
            cursor.executemany(insert, values)
        # SQLite goes on from the highest id by itself.
        if db.vendor == "postgresql" and isinstance(model._meta.pk, models.AutoField):
            sequence = f"pg_get_serial_sequence('{table}', 'id')"
            cursor.execute(f'SELECT setval({sequence}, max(id)) FROM "{table}"')


def _drop_tables() -> None:
    call_command("migrate", verbosity=0, skip_checks=True)  # so that the models name them all
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if not model._meta.proxy:
                editor.delete_model(model)
        editor.execute("DROP TABLE django_migrations")


def _migrate_to(migrations: dict[str, str]) -> dict[str, Table]:
    """Bring an empty site to these migrations, and return the tables as they then are."""
    if latest_migrations() not in ({}, migrations):
        _drop_tables()  # not every migration can be undone
    registries = []

    def note(apps: Any, **_: Any) -> None:
        registries.append(apps)

    post_migrate.connect(note)
    for label, name in migrations.items():
        call_command("migrate", label, name, verbosity=0, skip_checks=True)
    post_migrate.disconnect(note)
    return _tables(registries[-1])


def restore_backup(path: Path) -> None:
    """Fill an empty site from a backup made by this version of Parley or an older one."""
    manifest = _read_manifest(path)
    with exclusively():
        migrations = dict(manifest["migrations"])
        if not are_known(migrations):
            raise CommandError(f"{path} comes from a newer Parley. Install that version first.")
        if _holds_data():
            raise CommandError(
                "This site holds accounts or courses, so nothing was changed. "
                "Restore into an empty PARLEY_DATA folder or an empty database."
            )
        # The rows fit the tables as they were then. Migrating afterwards brings both up to date.
        tables = _migrate_to(migrations)
        with zipfile.ZipFile(path) as archive, transaction.atomic(), connection.cursor() as cursor:
            for name in tables:
                cursor.execute(f'DELETE FROM "{name}"')
            for name, table in manifest["tables"].items():
                _load_table(archive, tables[name], table["columns"])
    migrate()
    if manifest["secret_key"]:
        key_file = settings.DATA_DIR / "secret_key"
        key_file.touch(mode=0o600)
        key_file.write_text(manifest["secret_key"])
