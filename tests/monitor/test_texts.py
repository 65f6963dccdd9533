"""What the store makes of one file of posts after another."""

from datetime import datetime

import polars as pl
import pytest

SOURCE = '[[sources]]\nname = "posts"\nkind = "files"\nholds = "posts"\npaths = ["posts"]\n'
POSTS = pl.DataFrame({"time": ["05/01/2024 01:00", "05/02/2024 01:00"], "text": ["onion Rs 40/kg", "onion Rs 45/kg"]})
RIGHT = [(datetime(2024, 1, 5, 1), "onion Rs 40/kg"), (datetime(2024, 2, 5, 1), "onion Rs 45/kg")]


def configure(monitor, order="dmy", zone="America/Lima"):
    monitor.configure(f'timezone = "{zone}"', f'{SOURCE}[reading.posts]\ndate_order = "{order}"')


def stored(monitor):
    return monitor.export("posts").select("time", "text").rows()


@pytest.mark.parametrize("wrong", [{"order": "mdy"}, {"zone": "UTC"}])
def test_a_changed_setting_replaces_the_old_reading(monitor, wrong):
    monitor.write(POSTS, "posts/a.csv")
    for settings in ({}, wrong, {}):
        configure(monitor, **settings)
        assert "posts" not in monitor.take()
    assert stored(monitor) == RIGHT


def test_a_changed_setting_repeats_no_post_of_a_file_that_is_gone(monitor):
    configure(monitor, zone="UTC")
    monitor.take(POSTS.head(1), "posts/a.csv")
    (monitor.folder / "posts/a.csv").unlink()
    configure(monitor)
    monitor.take(POSTS, "posts/b.csv")
    assert stored(monitor) == RIGHT


@pytest.mark.parametrize("missing", ["5/kg\n", "\n", "05/02/2024 01:00,onion Rs 45/kg\n"])
def test_a_half_written_post_gives_way_to_the_whole_one(monitor, missing):
    configure(monitor)
    monitor.write(POSTS, "posts/a.csv").write_text(POSTS.write_csv().removesuffix(missing), newline="")
    monitor.take()
    monitor.take(POSTS, "posts/a.csv")
    assert stored(monitor) == RIGHT


def test_a_file_that_is_written_over_loses_no_post(monitor):
    configure(monitor)
    monitor.take(POSTS.head(1), "posts/a.csv")
    monitor.take(POSTS.tail(1), "posts/a.csv")
    assert stored(monitor) == RIGHT
