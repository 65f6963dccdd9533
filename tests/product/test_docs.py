"""The docs' examples run, their links lead somewhere, and no command goes undocumented."""

import inspect
import re
import runpy
import shlex
import shutil
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from markets_data import country, months, series, walk
from typer.main import get_command
from typer.testing import CliRunner

import pricevane
from pricevane.articles.simulation import simulate_news
from pricevane.cli import app
from pricevane.posts.nowcast.simulation import simulate_posts

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = get_command(app).commands
# These need a cluster, a store of their own or minutes, and have their own tests. Here they are only parsed.
PARSED_ONLY = re.compile(r"scheduler|hgbr,svr|pricevane demo|--start-price")
END = date(2025, 6, 1)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A small simulated file under each name that the examples use."""
    folder = tmp_path_factory.mktemp("inputs")
    foods = country(
        40, 2, ["Maize (white)", "Beans", "Oil (vegetable)", "Salt"], region="North", unit="KG", currency="UGX"
    )
    wages = series(walk(40) * 9, "Market 0", "Wage (casual labour)", region="North", unit="Day", currency="UGX")
    prices = pl.concat([foods, wages]).with_columns(
        pl.col("date").dt.offset_by("86mo"),
        pl.when(pl.col("commodity").str.starts_with("Oil")).then(pl.lit("L")).otherwise("unit").alias("unit"),
        pl.col("market").replace({"Market 0": "Gulu"}),
    )
    days = pl.date_range(END - timedelta(399), END, eager=True)
    path = walk(400, step=0.01) / 2
    articles, cpi = simulate_news(36, 12, end=END)
    directions = [(f"{food} prices {verb}", way) for food in "ABCDEFGH" for verb, way in (("jump", 1), ("sink", -1))]
    tables = {
        "prices.csv wfp_food_prices_uga.csv": prices,
        "official.csv daily.csv": series(path, "All", "Onion", days, unit="kg", currency="INR"),
        "corn.csv": series(walk(40, step=0.01), dates=days[-40:]),
        "exchange-rate.csv": pl.DataFrame({"date": months(130), "rate": walk(130)}),
        "basket.csv": pl.DataFrame({"commodity": ["Maize (white)", "Beans"], "quantity": [10, 2], "unit": "kg"}),
        "articles.csv headlines.csv": articles,
        "cpi.csv": cpi,
        "All_India_Index.csv": cpi.with_columns(Sector=pl.lit("Urban")),
        "labels.csv": pl.DataFrame(directions, ["text", "direction"], orient="row"),
        "counts.csv": pl.DataFrame(
            {
                "time": np.datetime64("2025-01-01", "ms") + np.arange(400) * np.timedelta64(15, "m"),
                "count": np.random.default_rng(0).poisson(20, 400),
            }
        ),
    }
    for names, table in tables.items():
        for name in names.split():
            table.write_csv(folder / name)
    for name, column in (("CPIAUCNS", 1), ("CPIUFDNS", 2)):
        cpi.select(observation_date=pl.nth(0), **{name: pl.nth(column)}).write_csv(folder / f"{name}.csv")
    (folder / "posts").mkdir()
    for name in ("posts.jsonl", "tweets.jsonl", "posts/all.jsonl"):
        simulate_posts(path, days[0], "onion").write_ndjson(folder / name)
    return folder


def examples(page):
    """Each Python block whole, and each pricevane command of the other blocks as its words."""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL):
        if language == "python":
            yield block
        elif language != "text":
            lines = block.replace("\\\n", " ").splitlines()
            yield from (shlex.split(line, comments=True) for line in lines if line.startswith("pricevane "))


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.stem)
def test_examples_run(page, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))
    names = {"pricevane": pricevane, "frame": pl.read_csv("articles.csv")}
    for example in examples(page):
        if isinstance(example, str):
            code = compile(example, page.name, "exec")
            if not PARSED_ONLY.search(example):
                exec(code, names)
        elif PARSED_ONLY.search(" ".join(example)):
            COMMANDS[example[1]].make_context(example[1], example[2:])
        else:
            result = CliRunner().invoke(app, example[1:], catch_exceptions=False)
            assert result.exit_code == 0, f"{example}: {result.output}"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_a_function_and_has_an_example_that_parses(name):
    assert callable(getattr(pricevane, name.replace("-", "_")))
    (example,) = re.findall(rf"Example: pricevane {name}\b(.*)", COMMANDS[name].help)
    COMMANDS[name].make_context(name, shlex.split(example))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_the_defaults_of_its_function(name):
    function = inspect.signature(getattr(pricevane, name.replace("-", "_"))).parameters
    for option in COMMANDS[name].params:
        if option.name in function and not option.required and option.default is not None:
            assert option.default == function[option.name].default, option.name


def test_the_command_reference_is_up_to_date():
    script = runpy.run_path(str(ROOT / "docs/update_commands.py"))
    assert script["PAGE"].read_text("utf-8") == script["reference"](), "Run python docs/update_commands.py"


def test_links_lead_to_pages_and_headings():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text("utf-8")):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name} links to {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor


def test_every_page_is_in_the_sites_menu():
    listed = re.findall(r"[\w/-]+\.md$", (ROOT / "mkdocs.yml").read_text("utf-8"), re.MULTILINE)
    assert sorted(ROOT / "docs" / name for name in listed) == PAGES[1:]
