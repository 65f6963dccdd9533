import gzip
import os
import shutil
from pathlib import Path

import pytest

from pricevane.monitor.sources import FilesSource, SourceError, countries_of, fetch, hdx_source

SHARED = Path(__file__).parents[3] / "shared/data/prices"


@pytest.fixture
def put(tmp_path, follow, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    run = follow(kind="files", paths="prices.csv")

    def put(text):
        (tmp_path / "prices.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return run()

    return put


def test_only_new_content_is_given_the_oldest_file_first(tmp_path, follow, table):
    run = follow(kind="files", paths=["*.csv"])
    for age, name in enumerate("ab"):
        (tmp_path / f"{name}.csv").write_text(table())
        os.utime(tmp_path / f"{name}.csv", (0, 1e9 - age))
    assert [path.name for path in run().files] == ["b.csv", "a.csv"]
    (tmp_path / "a.csv").touch()
    assert run().files == ()
    (tmp_path / "b.csv").write_text(table(price=1300))
    assert [path.name for path in run().files] == ["b.csv"]


def test_a_file_that_is_being_written_is_waited_for(tmp_path, put, table, monkeypatch):
    whole = table()
    monkeypatch.setattr("time.sleep", lambda _: (tmp_path / "prices.csv").write_text(whole))
    (path,) = put(whole[:-3]).whole
    assert path.read_text() == whole


def test_a_file_that_keeps_growing_is_left_for_the_next_run(tmp_path, put, table, monkeypatch):
    path = tmp_path / "prices.csv"
    monkeypatch.setattr("time.sleep", lambda _: path.write_text(path.read_text() + "0"))
    with pytest.raises(SourceError, match="still being written"):
        put(table()[:-3])


def test_a_moved_project_with_brackets_in_its_name_has_nothing_new(tmp_path, table):
    source, old, new = FilesSource(name="a", paths=["*.csv"]), tmp_path / "a [1]", tmp_path / "b"
    old.mkdir()
    (old / "p.csv").write_text(table())
    first = fetch(source, None, tmp_path, root=old)
    shutil.copytree(old, new)
    assert first.whole
    assert fetch(source, first.cursor, tmp_path, root=new).files == ()


def test_a_vintage_that_renames_or_omits_rows_is_complete(put, table):
    assert put(table(markets=("Arua", "Gulu", "Lira"))).whole
    assert put(table(markets=("Gulu", "Lira"))).whole
    assert put(table(markets=("Gulu Town", "Lira Town"))).whole


def test_no_cut_of_more_than_the_last_lines_is_complete(put, table):
    whole = table()
    put(whole)
    for length in range(len("".join(whole.splitlines(keepends=True)[:-3])) + 1):
        if whole[:length].endswith("\n"):
            assert not put(whole[:length]).whole
        else:
            with pytest.raises(SourceError, match=r"cut off|empty"):
                put(whole[:length])
    assert put(whole).whole


def test_a_grown_file_that_stops_within_a_line_is_read_and_not_complete(put, table):
    put(table(6))
    fetched = put(table(12)[:-9])
    assert fetched.files
    assert not fetched.whole


def test_a_publisher_that_never_ends_its_last_line_has_complete_vintages(put, table):
    assert not put(table(6).strip()).whole
    assert put(table(7).strip()).whole


def test_a_header_alone_is_not_complete(put, table):
    assert not put(table(0)).whole


def test_a_packed_file_may_shrink(put, table):
    put(gzip.compress(table().encode()))
    assert put(gzip.compress(table(2).encode())).whole


@pytest.mark.parametrize("settings", [{"complete": False}, {"holds": "posts"}])
def test_additions_are_never_complete(tmp_path, follow, table, settings):
    (tmp_path / "a.csv").write_text(table())
    fetched = follow(kind="files", paths=["a.csv"], **settings)()
    assert (len(fetched.files), fetched.whole) == (1, ())


def test_a_missing_file_holds_up_no_other(tmp_path, follow, table):
    (tmp_path / "a.csv").write_text(table())
    run = follow(kind="files", paths=["gone.csv", "a.csv"])
    fetched = run()
    assert [path.name for path in fetched.files] == ["a.csv"]
    assert "gone.csv" in fetched.problem
    with pytest.raises(SourceError, match=r"gone\.csv"):
        run()


@pytest.mark.skipif(not SHARED.is_dir(), reason="the real price files are not beside this checkout")
def test_both_real_uganda_vintages_are_complete(put):
    for vintage in ("wfp-hxl", "wfp-2026"):
        assert put((SHARED / vintage / "wfp_food_prices_uga.csv").read_bytes()).whole


@pytest.mark.parametrize(("given", "code"), [("UG", "UGA"), ("MAR", "MAR"), ("Uganda", "UGA")])
def test_a_source_knows_its_country_however_it_is_named(tmp_path, given, code):
    assert countries_of(hdx_source(given), tmp_path) == {code}
