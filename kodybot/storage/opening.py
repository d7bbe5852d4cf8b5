"""Opens a database, creating or upgrading its tables first."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from sqlalchemy import Column, Connection, Integer, MetaData, Table, inspect, select

from kodybot.config import Config
from kodybot.errors import StorageError
from kodybot.storage import migrations, tables
from kodybot.storage.database import PATIENCE, Database, parse_url
from kodybot.storage.files import make_private_database


def open_state(config: Config) -> Database:
    return _open(config, "state", tables.STATE)


def open_index(config: Config) -> Database:
    return _open(config, "index", tables.INDEX)


def migrate(connection: Connection, steps: Sequence[str]) -> None:
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    operations = Operations(MigrationContext.configure(connection))
    for step in steps:
        import_module(f"{migrations.__name__}.{step}").upgrade(operations)


def _open(config: Config, name: str, schema: MetaData) -> Database:
    url = parse_url(config.database_url)
    if url.drivername == "sqlite":
        config.folder()
        if name != "state":
            url = url.set(database=str(Path(str(url.database)).with_suffix(f".{name}.sqlite3")))
        make_private_database(Path(str(url.database)))
    database = Database(url, name)
    history = migrations.HISTORY[name]
    versions = Table(f"{name}_version", MetaData(), Column("version", Integer, nullable=False))
    with database.reading() as connection:
        if _version(connection, versions) == len(history):
            return database
    if database.is_sqlite:
        _use_write_ahead_log(database)
    with database.writing(alone=True) as transaction:
        connection = transaction.connection
        version = _version(connection, versions)
        if version > len(history):
            raise StorageError("The database was written by a newer kodybot. Upgrade this one.")
        if version:
            migrate(connection, history[version:])
            connection.execute(versions.update().values(version=len(history)))
        else:
            # The same result as every migration in turn, without the cost of importing Alembic.
            schema.create_all(connection, checkfirst=False)
            versions.create(connection)
            connection.execute(versions.insert().values(version=len(history)))
    return database


def _version(connection: Connection, versions: Table) -> int:
    if not inspect(connection).has_table(versions.name):
        return 0
    return int(connection.execute(select(versions.c.version)).scalar_one())


def _use_write_ahead_log(database: Database) -> None:
    from filelock import FileLock

    # SQLite fails this one statement at once, without waiting, if another process is at it too.
    with (
        FileLock(f"{database.url.database}.lock", PATIENCE, 0o600),
        database.reading() as connection,
    ):
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
