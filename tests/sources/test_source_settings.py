"""Settings only: nothing here is fetched."""

import csv
import re
import tomllib
from pathlib import Path

import pytest
from pydantic import TypeAdapter, ValidationError

from pricevane.errors import InputError
from pricevane.monitor.sources import Source, hdx_source
from pricevane.monitor.sources.countries import wfp_dataset

ROOT = Path(__file__).parents[2]
LISTED = ROOT.parent / "shared/data/prices/wfp-other/global_wfp_countries_2023.csv"
SOURCE = TypeAdapter(Source, config={"hide_input_in_errors": True})


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"kind": "files", "paths": ["a"], "pahts": 1}, "pahts"),
        ({"kind": "files", "paths": []}, "paths"),
        ({"kind": "hdx", "country": "Ugnada"}, "such as Uganda"),
        ({"kind": "hdx", "country": "UGA", "holds": "posts"}, "holds"),
        ({"kind": "url"}, "url or url_env"),
        ({"kind": "url", "url": "http://127.0.0..1/hush"}, "https://"),
        ({"kind": "url", "url": "http://127.0.0.1:hush/"}, "https://"),
        ({"kind": "url", "url": "http://127.0.0.1:99999/"}, "https://"),
        ({"kind": "url", "url": "127.0.0.1/a.csv"}, "https://"),
        ({"kind": "url", "url": "http://ann:hush@127.0.0.1/a.csv"}, "url_env"),
        ({"kind": "url", "url_env": "http://127.0.0.1/hush"}, "environment variable"),
        ({"kind": "fred", "series": "A,B"}, "one FRED series"),
        ({"kind": "mastodon", "base_url": "http://127.0.0.1", "tags": ["food prices"]}, "one word"),
    ],
)
def test_a_mistake_is_named(settings, named):
    with pytest.raises(ValidationError, match=named) as failure:
        SOURCE.validate_python({"name": "a"} | settings)
    assert "hush" not in str(failure.value)


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        (" uganda ", "uganda"),
        ("TZ", "united-republic-of-tanzania"),
        ("Côte d'Ivoire", "cote-d-ivoire"),
        ("DR Congo", "democratic-republic-of-the-congo"),
        ("Syria", "syrian-arab-republic"),
        ("Niger", "niger"),
    ],
)
def test_countries_as_people_name_them(name, slug):
    assert wfp_dataset(hdx_source(name).country) == f"wfp-food-prices-for-{slug}"


def test_an_unknown_country():
    with pytest.raises(InputError, match="Atlantis"):
        hdx_source("Atlantis")


@pytest.mark.skipif(not LISTED.exists(), reason="WFP's list of countries is not beside this checkout")
def test_every_data_set_in_wfps_own_list():
    rows = list(csv.reader(LISTED.read_text().splitlines()))[2:]
    # Eswatini's has been renamed since that list.
    assert [code for code, url, *_ in rows if not url.endswith(f"/{wfp_dataset(code)}")] == ["SWZ"]


def test_the_manual_shows_every_kind():
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/reference/sources.md").read_text("utf-8"), re.S)
    kinds = {SOURCE.validate_python(each).kind for block in blocks for each in tomllib.loads(block)["sources"]}
    assert kinds == set(SOURCE.json_schema()["discriminator"]["mapping"])
