"""What the store makes of one price file after another."""

from datetime import date

import polars as pl
import pytest

day, market, price = pl.col("date"), pl.col("market"), pl.col("price")
BY_SERIES = ["market", "commodity", "date"]


def statuses(monitor):
    return dict(monitor.export("revisions").group_by("status").len().rows())


def test_loading_a_file_twice_changes_nothing(monitor, prices):
    monitor.take(prices)
    before = monitor.dump()
    assert monitor.take(prices) == monitor.take(prices, "copy.csv") == {}
    assert monitor.dump() == before
    assert monitor.holds(prices)


@pytest.mark.parametrize("order", [["date"], BY_SERIES])
def test_a_vintage_revises_and_withdraws_but_deletes_nothing(monitor, prices, order):
    monitor.take(prices.filter(day < date(2023, 12, 1)).sort(order, maintain_order=True))
    newer = (
        prices.filter(~((market == "Arua") & (day == date(2020, 3, 15))))
        .with_columns(market.replace("Gulu", "Gulu Town"), price + (day == date(2021, 1, 15)))
        .sort(order, maintain_order=True)
    )
    assert monitor.take(newer) == {}
    assert monitor.holds(newer)
    assert statuses(monitor) == {"standing": 718, "withdrawn": 2 + 2 * 59, "revised": 10}
    story = monitor.export("revisions").filter(market="Lira", commodity="Maize", date=date(2021, 1, 15))
    assert story["status"].to_list() == ["revised", "standing"]
    assert story["price"][1] == story["price"][0] + 1
    assert story["ended_at"].to_list() == [story["first_seen"][1], None]


def test_a_withdrawn_price_can_return(monitor, prices):
    for frame in (prices, prices.filter(market != "Gulu"), prices):
        assert monitor.take(frame) == {}
        assert monitor.holds(frame)
    assert statuses(monitor) == {"standing": 720, "withdrawn": 120}


def test_of_files_that_come_together_the_one_that_ends_last_stands(monitor, prices):
    monitor.write(prices, "a.csv")
    assert monitor.take(prices.filter(day < date(2023, 1, 1)).with_columns(price + 1), "b.csv") == {}
    assert monitor.holds(prices)


def test_a_copy_of_an_earlier_version_overrules_nothing(monitor, prices):
    monitor.take(prices)
    monitor.take(revised := prices.with_columns(price + 1))
    assert monitor.take(prices, "backup.csv") == {}
    assert monitor.holds(revised)


@pytest.mark.parametrize("order", ["date", "series", "newest first"])
def test_an_empty_or_cut_off_file_withdraws_nothing(monitor, prices, order, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)  # the wait for a writer
    rows = {"date": prices, "series": prices.sort(BY_SERIES), "newest first": prices.reverse()}[order]
    stored = rows.filter(day < date(2023, 12, 1))
    monitor.take(stored)
    old, new = (each.write_csv().splitlines(keepends=True) for each in (stored, rows))
    cuts = [[], old[:1], old[:400], old[:-20], ["".join(new)[:9000]], new[:-20], [*old[:-2], "20"], [*new[:-2], "20"]]
    for text in map("".join, cuts):
        (monitor.folder / "prices.csv").write_text(text)
        assert monitor.take() or len(text) > 9000
    assert "withdrawn" not in statuses(monitor)
    assert monitor.take(rows) == {}
    assert monitor.holds(rows)


def test_a_shorter_file_stays_refused_until_it_is_accepted(monitor, prices):
    monitor.take(prices)
    shorter = prices.filter(day < date(2023, 12, 1))
    assert "`accept_shorter=True`" in monitor.take(shorter)["prices"]
    assert monitor.take()
    assert monitor.holds(prices)
    assert monitor.take(accept_shorter=True) == monitor.take() == {}
    assert monitor.holds(shorter)


@pytest.mark.parametrize("name", ["{}.csv", "latest.csv"])
def test_files_that_hold_only_the_latest_months_add_up(monitor, prices, name):
    for start in (2019, 2020, 2021):
        assert monitor.take(prices.filter(day.dt.year().is_between(start, start + 1)), name.format(start)) == {}
    assert monitor.holds(prices.filter(day.dt.year() < 2023))


def test_corrections_and_extracts_withdraw_nothing(monitor, prices):
    corrected = prices.with_columns(price + (pl.int_range(pl.len()) % 100 == 0))
    monitor.take(prices)
    assert monitor.take(corrected.gather_every(100), "corrections.csv") == {}
    assert monitor.take(corrected.filter(market < "K"), "west.csv") == {}
    assert monitor.holds(corrected)


def test_a_corrected_year_is_no_cut(monitor, prices):
    monitor.take(prices.with_columns(date=pl.when(pl.int_range(pl.len()) == 5).then(date(2091, 1, 15)).otherwise(day)))
    assert monitor.take(prices) == {}
    assert monitor.holds(prices)


def test_a_source_of_additions_withdraws_nothing(monitor, prices):
    monitor.configure(more="complete = false")
    monitor.take(prices)
    assert monitor.take(prices.filter(market != "Gulu").head(400)) == {}
    assert monitor.holds(prices)


def test_two_prices_of_one_day_are_both_kept(monitor, prices):
    repeats = pl.concat([prices.head(3), prices.head(2).with_columns(price + 5), prices])
    for frame in (repeats, repeats.slice(1), prices):
        monitor.take(frame)
        assert monitor.holds(frame)


def test_a_new_spelling_is_the_same_series(monitor, prices):
    monitor.take(prices)
    shouted = prices.with_columns(market.str.to_uppercase())
    monitor.take(shouted)
    assert monitor.holds(shouted)
    assert statuses(monitor) == {"standing": 720}


def test_a_vintage_beside_its_forerunner_keeps_its_own_labels(monitor, prices):
    monitor.write(prices.head(600).with_columns(market.str.to_uppercase(), category=pl.lit("non-food")), "a.csv")
    monitor.take(prices.slice(120).with_columns(category=pl.lit("pulses and cereals")), "b.csv")
    assert monitor.holds(prices)
    assert monitor.export("series")["category"].unique().to_list() == ["pulses and cereals"]


def test_countries_named_only_by_their_files_stay_apart(monitor, prices):
    monitor.take(prices, "prices_uga.csv")
    monitor.take(prices.with_columns(price * 2), "prices_ken.csv")
    (monitor.folder / "prices_ken.csv").unlink()
    monitor.take(prices.with_columns(price + 1), "prices_uga.csv")
    totals = dict(monitor.export("prices").group_by("country").agg(price.sum()).rows())
    assert totals == pytest.approx({"UGA": prices["price"].sum() + 720, "KEN": 2 * prices["price"].sum()})


def test_a_bad_file_holds_up_no_other(monitor, prices):
    monitor.take(prices.head(360), "a.csv")
    (monitor.folder / "a.csv").write_text("date,market,price\nsoon,Arua,dear\n")
    assert "a.csv" in monitor.take(prices.tail(360), "b.csv")["prices"]
    assert monitor.holds(prices)


def test_an_extract_of_most_markets_withdraws_none_of_the_others(monitor, prices):
    monitor.take(prices)
    assert monitor.take(prices.filter(market != "Gulu"), "south.csv") == {}
    assert monitor.holds(prices)


def test_a_correction_of_one_days_file_withdraws_the_slip(monitor, prices):
    monitor.take(prices.head(708), "history.csv")
    monitor.take(prices.tail(12).with_columns(market.replace("Mbale", "Mbole")), "december.csv")
    assert monitor.take(prices.tail(12), "december.csv") == {}
    assert monitor.holds(prices)


def test_one_days_parts_add_up_under_one_name(monitor, prices):
    monitor.take(prices.head(6))
    monitor.take(prices.slice(6, 6))
    assert monitor.holds(prices.head(12))


@pytest.mark.parametrize("newest_first", [True, False])
def test_exports_of_the_latest_so_many_rows_add_up(monitor, prices, newest_first):
    """Each ends within its oldest day, on which Arua reported for the last time."""
    prices = prices.filter((market != "Arua") | (day <= date(2019, 11, 15)))
    for rows in (prices.head(400), prices.slice(125)):
        assert monitor.take(rows.reverse() if newest_first else rows) == {}
    assert monitor.holds(prices)


@pytest.mark.parametrize(("complete", "wrong", "right"), [("true", "mdy", "dmy"), ("false", "dmy", "mdy")])
def test_a_changed_reading_replaces_the_old_one(monitor, prices, complete, wrong, right):
    rows = prices.filter(day.dt.year() == 2023).with_columns(day.dt.replace(day=5))
    monitor.write(rows.with_columns(day.dt.strftime("%d/%m/%Y" if right == "dmy" else "%m/%d/%Y")))
    for order in (wrong, right):
        monitor.configure(more=f'complete = {complete}\n[reading.prices]\ndate_order = "{order}"')
        assert monitor.take() == {}
    assert monitor.holds(rows)


def test_a_changed_reading_reaches_every_vintage_and_revives_nothing(monitor, prices):
    both = prices.with_columns(place=market + " Town")
    newer = both.filter(day.dt.year() > 2020, day != date(2022, 3, 15)).with_columns(price + 1)
    monitor.take(both.filter(day.dt.year() < 2023, day.dt.year() > 2019), "old.csv")
    monitor.take(newer, "new.csv")
    before = monitor.export("prices")
    monitor.configure(more='[reading.prices]\ncolumn = { market = "place" }')
    assert monitor.take() == {}
    assert before["date"].min() == date(2020, 1, 15)
    assert monitor.holds(before.with_columns(market + " Town"))


@pytest.mark.parametrize("complete", ["true", "false"])
def test_markets_named_only_by_their_files_never_overwrite_each_other(monitor, prices, complete):
    gulu, lira = (prices.filter(market=name) for name in ("Gulu", "Lira"))
    monitor.configure(more=f"complete = {complete}")
    first = monitor.write(gulu.head(100).drop("market"), "Gulu 2023-02.csv")
    monitor.take()
    first.rename(aside := first.with_suffix(".old"))
    assert "no market column" in monitor.take(lira.drop("market"), "Lira.csv")["prices"]
    assert monitor.holds(gulu.head(100).with_columns(market=None))

    aside.rename(first)
    assert monitor.take() == {}
    for each in monitor.folder.glob("*.csv"):
        each.unlink()
    assert monitor.take(gulu.drop("market"), "Gulu 2023-12.csv") == {}
    assert monitor.holds(pl.concat([gulu, lira]))


def test_a_changed_layout_file_reads_the_source_again(monitor, prices):
    monitor.configure(more='[reading.prices]\nlayout = "layout.toml"')
    monitor.write(prices.select(A="date", B="market", C="commodity", D=price * 2, E=price).rename(lambda x: f"x{x}"))
    for column, factor in (("D", 2), ("E", 1)):
        roles = {"date": "A", "market": "B", "commodity": "C", "price": column}
        (monitor.folder / "layout.toml").write_text("".join(f'{a}.column = "{b}"\n' for a, b in roles.items()))
        assert monitor.take() == {}
        assert monitor.holds(prices.with_columns(price * factor))


def test_countries_in_separate_sources_stay_apart(monitor, prices):
    monitor.configure(paths='"west/*.csv"', more='[[sources]]\nname = "b"\nkind = "files"\npaths = ["east"]')
    monitor.take(prices, "west/prices_uga.csv")
    assert monitor.take(prices.with_columns(price * 2), "east/prices_ken.csv") == {}
    totals = dict(monitor.export("prices").group_by("country").agg(price.sum()).rows())
    assert totals == pytest.approx({"UGA": prices["price"].sum(), "KEN": 2 * prices["price"].sum()})
