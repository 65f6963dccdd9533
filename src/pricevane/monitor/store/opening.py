"""Finding the store, locking it, and bringing it to this release's format."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, func, inspect, make_url, select, text
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from pricevane.errors import InputError
from pricevane.monitor.environment import secret, unlogged
from pricevane.monitor.project import Project
from pricevane.monitor.settings import FILE_NAME, is_url
from pricevane.monitor.store.database import Store
from pricevane.monitor.store.schema import FORMATS, VERSION_TABLE
from pricevane.options.monitor import WAIT_SECONDS

_BUSY_SECONDS = 300  # that SQLite's readers and its writer wait for each other
_REFUSALS = {
    "authentication|no password|role .* does not exist|pg_hba": "the server refused the user or the password",
    "database .* does not exist": "the server has no such database",
    "resolve host|translate host": "no server has that name",
    "timeout|timed out": "the server did not answer in time",
    "Connection refused|No such file": "no server is listening there",
    "SSL|certificate": "the secure connection failed",
}
log = logging.getLogger(__name__)


class BusyError(InputError):
    """Another run holds the store."""


@contextmanager
def open_store(
    project: Project, *, write: bool = False, keep: bool = True, wait: float = WAIT_SECONDS
) -> Iterator[Store]:
    """To `write` is to hold the lock throughout. Without `keep`, every change is undone at the end."""
    url = store_url(project)
    connection = _connect(url)
    name = url.database if url.drivername == "sqlite" else "on PostgreSQL"
    try:
        with connection, ExitStack() as held:
            store = Store(connection)
            if write or _format(store, name) != FORMATS[-1]:
                held.enter_context(_locked(store, url, wait))
                if not keep:
                    held.callback(connection.begin().rollback)
                if (found := _format(store, name)) != FORMATS[-1]:
                    if found:
                        log.warning("Upgrading the store from format %s to %s.", found, FORMATS[-1])
                    with store.transaction():
                        upgrade(connection)
            yield store
    except (SQLAlchemyError, connection.dialect.loaded_dbapi.Error) as error:
        why = str(getattr(error, "orig", None) or error).partition("\n")[0].rstrip(".")
        why = why.replace(url.password, "***") if url.password else why
        fix = "Check that it can be reached and written to, and that its disk has room"
        raise InputError(f"The store {name} failed: {why}. Its last good state stands. {fix}.") from None


def store_url(project: Project) -> URL:
    variable, given = project.settings.store_env, project.settings.store
    given = secret(variable, InputError) if variable else given
    mistake = InputError(
        f"{FILE_NAME}, {'store_env' if variable else 'store'}: give a URL as in postgresql://user@host/database, "
        "with any @ or / in a password written as %40 or %2F."
    )
    url = None
    with suppress(ArgumentError, ValueError):  # their messages quote the URL, and so must not be chained
        url = make_url(given) if variable or is_url(given) else URL.create("sqlite", database=given)
    if url is None:
        raise mistake
    if url.get_backend_name() == "sqlite" and url.database and not (url.host or is_url(url.database)):
        return URL.create("sqlite", database=str(project.folder / Path(url.database).expanduser()))
    # With a stray @, part of the password would be looked up as a server's name.
    if url.get_backend_name() not in ("postgresql", "postgres") or "@" in f"{url.host}{url.database}":
        raise mistake
    return url.set(drivername="postgresql+psycopg")


def _connect(url: URL) -> Connection:
    """In a malformed URL any part may be the password, so nothing that the driver says of it is passed on."""
    try:
        with unlogged("psycopg"):
            return _engine(url).connect()
    except InputError:
        raise
    except Exception as error:
        said = str(getattr(error, "orig", None) or error).partition("\n")[0].rstrip(".")
    if url.drivername == "sqlite":
        raise InputError(f"The store {url.database} cannot be opened: {said}. Check its folder.")
    why = next((reason for sign, reason in _REFUSALS.items() if re.search(sign, said)), "its URL cannot be used")
    raise InputError(f"The store on PostgreSQL cannot be opened: {why}. Check the URL, and that the server is running.")


def _engine(url: URL) -> Engine:
    if url.drivername == "sqlite":
        options = {"isolation_level": None, "timeout": _BUSY_SECONDS}
        engine = create_engine(url, poolclass=NullPool, connect_args=options)
        # Left to itself, the driver begins no transaction before a query, a savepoint or a change of schema.
        event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
        return engine
    defaults = {"connect_timeout": "30", "client_encoding": "utf8"}
    try:
        return create_engine(
            url.set(query={**defaults, **url.query}), poolclass=NullPool, isolation_level="REPEATABLE READ"
        )
    except ImportError:
        raise InputError('A PostgreSQL store needs its driver. In a clone: pip install ".[postgres]"') from None


def _format(store: Store, name: str | None) -> str | None:
    """Read without Alembic, which a run with nothing new need not wait for."""
    with store.transaction():
        if not inspect(store.connection).has_table(VERSION_TABLE):
            return None
        found: str | None = store.value(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    if found is not None and found not in FORMATS:
        raise InputError(
            f"The store {name} has format {found}, from a newer release; this one reads up to {FORMATS[-1]}. "
            "It is untouched. Upgrade pricevane."
        )
    return found


def upgrade(connection: Connection, to: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "pricevane.monitor.store:migrations")
    command.upgrade(config, to)


@contextmanager
def _locked(store: Store, url: URL, wait: float) -> Iterator[None]:
    """The system or the server holds the lock, so that it ends with its process, however that ends."""
    busy = BusyError(
        "Another run is using this store, so nothing was done. Try later. A run can be given a longer `wait`."
    )
    if store.embedded:
        try:
            held = FileLock(f"{Path(str(url.database)).resolve()}.lock").acquire(timeout=wait)
        except Timeout:
            raise busy from None
        except OSError as error:
            raise InputError(f"{url.database} cannot be locked: {error.strerror}. Check its folder.") from None
        with held:
            yield
        return
    deadline = time.monotonic() + wait
    key = func.hashtext(func.concat("pricevane ", func.current_schema()))
    while not store.value(select(func.pg_try_advisory_lock(key))):
        if time.monotonic() >= deadline:
            raise busy
        time.sleep(0.1)
    yield  # closing the connection lets go
