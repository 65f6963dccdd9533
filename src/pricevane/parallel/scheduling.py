"""The `scheduler` option, which the functions that can use a cluster share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pricevane.errors import InputError, require_extra
from pricevane.parallel.mapping import cluster_map


@contextmanager
def on_cluster(address: object) -> Iterator[None]:
    """Within this, and in this thread alone, work that may run anywhere goes to the scheduler at `address`."""
    if address is None:
        yield
        return
    # Dask fills in what an address leaves out, and code must go only where the user said.
    if not isinstance(address, str) or not re.fullmatch(r"(\w+://)?[^\s/]+:\d{1,5}/?", address.strip()):
        raise InputError(f"`scheduler` is {address!r}. Give a host and a port as text, such as tcp://127.0.0.1:8786.")
    require_extra("cluster", "distributed", "`scheduler`")
    from pricevane.parallel.cluster import Cluster

    with Cluster.connect(address.strip().removesuffix("/")) as cluster:
        token = cluster_map.set(cluster.map)
        try:
            yield
        finally:
            cluster_map.reset(token)
