"""What a monitor remembers, on SQLite or PostgreSQL. docs/reference/store.md describes the format."""

from pricevane.monitor.store.database import Store, now
from pricevane.monitor.store.opening import BusyError, open_store

__all__ = ["BusyError", "Store", "now", "open_store"]
