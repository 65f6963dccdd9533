"""Real Dask clusters, on 127.0.0.1 alone."""

import logging

import pytest
from distributed import Client, LocalCluster


def start(workers):
    # Even without a dashboard a scheduler serves HTTP, by default on a fixed port.
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(
        host="127.0.0.1",
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        dashboard_address=None,
        scheduler_kwargs=http,
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="session")
def running():
    with start(2) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def client(running):
    running.wait_for_workers(2, 120)  # an earlier test may have killed one
    return running


@pytest.fixture
def address(client):
    return client.scheduler.address


@pytest.fixture
def empty():
    with start(0) as cluster:
        yield cluster
