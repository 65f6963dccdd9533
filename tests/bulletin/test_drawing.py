import json

import pytest

from pricevane.bulletin import drawing
from pricevane.bulletin.chart import series_chart, timeline_chart


@pytest.fixture
def made(tmp_path, monkeypatch):
    """An empty cache, and a list that grows each time the drawing is made anew."""
    made = []
    monkeypatch.setattr(drawing, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(drawing, "_make", lambda: made.append(1) or drawing.Drawing("library", "{}"))
    return made


def test_it_is_made_again_only_for_a_damaged_cache_or_another_version(made, tmp_path, monkeypatch):
    assert drawing.load_drawing() == drawing.load_drawing() == ("library", "{}")
    assert len(made) == 1
    next((tmp_path / "cache").iterdir()).write_text('{"library": "lib')
    assert drawing.load_drawing() == ("library", "{}")
    monkeypatch.setattr(drawing, "version", lambda _: "99")
    drawing.load_drawing()
    assert len(made) == 3


def test_a_cache_that_cannot_be_written_stops_nothing(made, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    assert drawing.load_drawing() == ("library", "{}")


def test_the_chart_is_the_same_each_time():
    assert json.loads(drawing.load_drawing().charts) == {"series": series_chart(), "timeline": timeline_chart()}
