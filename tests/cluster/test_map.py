"""The map function on a cluster, and what the user is told when the cluster is at fault."""

import logging
import os
import re
import socket
import sys
import threading
import time
import warnings
from importlib.metadata import version

import numpy as np
import psutil
import pytest
from distributed import LocalCluster

from pricevane.errors import InputError
from pricevane.parallel import cluster, mapping, tasks
from pricevane.parallel.mapping import cluster_map, parallel_map, parallel_stream
from pricevane.parallel.scheduling import on_cluster


def where(_):
    return os.getpid(), threading.get_ident()


def test_the_cluster_listens_on_loopback_alone(client):
    pids = [os.getpid(), *client.run(os.getpid).values()]
    sockets = [each for pid in pids for each in psutil.Process(pid).net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_only_work_that_may_run_anywhere_leaves_this_process(client, address):
    seen = []
    with on_cluster(address):
        away = parallel_map(lambda item: (time.sleep(0.02), item, os.getpid())[1:], range(20), anywhere=True)
        parallel_map(seen.append, range(5))
    assert [item for item, _ in away] == list(range(20))
    assert {pid for _, pid in away} == set(client.run(os.getpid).values())
    assert sorted(seen) == list(range(5))
    assert {pid for pid, _ in parallel_map(where, range(3), anywhere=True)} == {os.getpid()}


def test_work_in_a_worker_does_not_fan_out(address):
    def outer(item):
        return {where(item), *parallel_map(where, range(8)), *parallel_map(where, range(8), anywhere=True)}

    with on_cluster(address):
        assert [len(places) for places in parallel_map(outer, range(3), anywhere=True)] == [1, 1, 1]


def test_shared_data_is_sent_and_unpacked_once(address, monkeypatch):
    class Marked:
        def __reduce__(self):
            return os.urandom, (8,)  # a new mark each time it is unpacked

    mark, large, sizes, dumps = Marked(), np.arange(2_000_000.0), [], tasks.cloudpickle.dumps

    def measured(value, *arguments, **options):
        sizes.append(len(packed := dumps(value, *arguments, **options)))
        return packed

    monkeypatch.setattr(tasks.cloudpickle, "dumps", measured)
    with on_cluster(address), warnings.catch_warnings(action="error", category=UserWarning):
        values, marks = zip(*parallel_map(lambda at: (large[at], mark), range(30), anywhere=True), strict=True)
    assert values == tuple(range(30))
    assert len(set(marks)) <= 2
    assert large.nbytes < sum(sizes) < 1.1 * large.nbytes


def test_a_stream_is_read_only_a_little_ahead(address):
    items = iter(range(40))
    with on_cluster(address):
        results = parallel_stream(str, items, "Writing")
        assert next(results) == "0"
        assert items.__length_hint__() == 40 - 2 * cluster.PARTS_PER_THREAD
        assert list(results) == [str(item) for item in range(1, 40)]


def test_progress_notes_and_warnings_reach_the_user(address, caplog, monkeypatch):
    def talk(item):
        time.sleep(0.1)
        logging.getLogger("pricevane.models").info("Part %d is 100%% done.", item)
        logging.getLogger("own.model").warning("Doubt %d", item)
        warnings.warn(f"Odd {item}", RuntimeWarning, stacklevel=1)

    monkeypatch.setattr(mapping, "PROGRESS_SECONDS", 0.05)
    caplog.set_level(logging.INFO, "pricevane")
    with on_cluster(address):
        parallel_map(talk, range(2), "Talking", anywhere=True)
    said = [text for text in caplog.messages if text.startswith(("Part", "Doubt"))]
    assert sorted(said) == ["Doubt 0", "Doubt 1", "Part 0 is 100% done.", "Part 1 is 100% done."]
    assert sorted(re.findall(r"RuntimeWarning: (Odd \d)", caplog.text)) == ["Odd 0", "Odd 1"]
    assert any(text.startswith("Talking: ") and text.endswith("of 2 parts done.") for text in caplog.messages)


def test_a_worker_in_this_process_is_heard_once_and_changes_no_setting(caplog):
    local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None, "n_workers": 1, "processes": False}
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    level = logging.getLogger("pricevane").level
    with LocalCluster(**local, scheduler_kwargs=http) as own, on_cluster(own.scheduler_address):
        parallel_map(lambda _: logging.getLogger("own.model").warning("Doubt"), [0], anywhere=True)
    assert caplog.messages.count("Doubt") == 1
    assert logging.getLogger("pricevane").level == level


@pytest.mark.parametrize("kind", [InputError, ZeroDivisionError, TimeoutError])
def test_the_first_part_to_fail_in_order_raises_its_own_error(address, kind):
    def fail(item):
        time.sleep(0.1 * (item == 0))
        raise kind(f"row {item} is bad")

    with pytest.raises(kind) as raised, on_cluster(address):
        parallel_map(fail, range(4), anywhere=True)
    assert (raised.type, str(raised.value)) == (kind, "row 0 is bad")


def test_work_that_cannot_be_sent_is_named(address):
    lock = threading.Lock()
    with pytest.raises(InputError, match=r"cannot be sent.*lock"), on_cluster(address):
        parallel_map(lambda _: lock.locked(), range(2), anywhere=True)


def test_a_worker_with_another_version_is_refused(client, address, tmp_path):
    (record := tmp_path / "pricevane-99.0.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: pricevane\nVersion: 99.0\n")
    worker = min(client.nthreads())
    client.submit(lambda: sys.path.insert(0, str(tmp_path)), workers=[worker], pure=False).result()
    try:
        with pytest.raises(InputError) as raised, on_cluster(address):
            pass
    finally:
        client.submit(lambda: sys.path.remove(str(tmp_path)), workers=[worker], pure=False).result()
    assert f"{worker} has pricevane 99.0, and this machine has pricevane {version('pricevane')}" in str(raised.value)


def test_each_worker_checks_again_since_it_may_have_joined_later(address, monkeypatch):
    with on_cluster(address):
        monkeypatch.setattr(cluster, "versions", lambda: {"polars": "0.1"})
        with pytest.raises(InputError, match=r"A worker has polars .* this machine has polars 0\.1"):
            parallel_map(str, range(2), anywhere=True)


def test_a_part_that_kills_its_workers_ends_the_run(client, address, monkeypatch):
    monkeypatch.setattr(client.cluster.scheduler, "allowed_failures", 0)
    with pytest.raises(InputError, match="each worker that took it died"), on_cluster(address):
        parallel_map(lambda _: psutil.Process().kill(), [0], anywhere=True)


def test_a_cluster_without_workers(empty, monkeypatch):
    monkeypatch.setattr(cluster, "FIRST_WORKER_SECONDS", 0.1)
    with pytest.raises(InputError, match="has no workers"), on_cluster(empty.scheduler_address):
        pass


@pytest.mark.parametrize(("loses", "message"), [("workers", "has no workers"), ("scheduler", "failed during the run")])
def test_a_cluster_that_is_lost_during_a_run(empty, monkeypatch, loses, message):
    monkeypatch.setattr(cluster.Cluster, "_check_workers", lambda _: None)
    monkeypatch.setattr(cluster, "RESTART_SECONDS", 0.1)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    monkeypatch.setattr(mapping, "PROGRESS_SECONDS", 0.1 if loses == "workers" else 30)
    closing = threading.Timer(0.3, empty.close if loses == "scheduler" else lambda: None)
    with on_cluster(empty.scheduler_address):
        closing.start()
        with pytest.raises(InputError, match=message):
            parallel_map(str, range(2), anywhere=True)
    closing.join()
    assert cluster_map.get() is None


@pytest.mark.parametrize("listens", [False, True])
def test_an_address_where_no_scheduler_answers(monkeypatch, listens):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match=f'"{address}", but no Dask scheduler'), on_cluster(address):
            pass


@pytest.mark.parametrize("given", ["", " ", "threads", "tcp://127.0.0.1", ":8786", 8786, True])
def test_what_is_not_an_address_is_refused_before_any_connection(given, monkeypatch):
    monkeypatch.delattr(cluster.Cluster, "connect")
    with pytest.raises(InputError, match="Give a host and a port"), on_cluster(given):
        pass


def test_a_missing_extra_is_named(address, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\.\[cluster\]"), on_cluster(address):
        pass
