"""Making a backup, while runs go on."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from graph.problems import Refusal
from studio.operations.backups import schema
from studio.operations.backups.archive import FILES, FORMAT, KEY_FILES, KEYS, MANIFEST, Manifest, table_entry
from studio.operations.backups.tables import write_table
from studio.storage.folders import files_in
from studio.whole_files import is_abandoned_part, whole_file


def back_up(path: Path) -> Manifest:
    """The archive appears whole or not at all, and only its owner can read it."""
    if os.path.lexists(path):
        raise Refusal("It exists already. Choose another name.")
    if path.resolve().is_relative_to(settings.MEDIA_ROOT):
        raise Refusal("It would be among the files that it holds. Choose another folder.")
    with suppress(OSError):
        for part in filter(is_abandoned_part, path.parent.iterdir()):
            part.unlink()
    try:
        with whole_file(path, 0o600) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            manifest = _fill(archive)
    except OSError as error:
        raise Refusal(f"{error.strerror}{f': {error.filename}' if error.filename else ''}.") from None
    return manifest


def _fill(archive: ZipFile) -> Manifest:
    made_at, rows = timezone.now(), {}
    with schema.snapshot():
        migrations = schema.last_applied()
        if not migrations:
            raise Refusal("The database holds no studio. Check LOOPSTUDIO_HOME and DATABASE_URL.")
        if not schema.are_known(migrations):
            raise Refusal("A newer release of Loop Studio has used this database. Make the backup with that release.")
        for table, model in schema.tables_at(migrations).items():
            with archive.open(table_entry(table), "w", force_zip64=True) as entry:
                rows[table] = write_table(model, entry)
    # After the rows: a file or a key is stored before any row relies on it, and retention waits for us.
    files = sum(_add_file(archive, name) for name in files_in(""))
    keys = [name for name in KEY_FILES if (settings.HOME / name).exists()]
    for name in keys:
        archive.writestr(KEYS + name, (settings.HOME / name).read_bytes())
    manifest = Manifest(
        product="loopstudio", format=FORMAT, made_at=made_at, migrations=migrations, rows=rows, files=files, keys=keys
    )
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    return manifest


def _add_file(archive: ZipFile, name: str) -> bool:
    # A run that is going may be replacing its file just now, and does so again when it is resumed.
    with (
        suppress(FileNotFoundError),
        default_storage.open(name) as file,
        archive.open(FILES + name, "w", force_zip64=True) as entry,
    ):
        shutil.copyfileobj(file, entry)
        return True
    return False
