"""HDX, FEWS NET, FRED and the Pink Sheet."""

from datetime import timedelta

import pytest

from pricevane.monitor.sources import SourceError, fewsnet
from pricevane.prices.reading import read_prices


@pytest.fixture
def hdx(server, follow, table):
    def publish(text, modified):
        resources = [
            {"name": "QuickCharts: Tanzania - Food Prices", "url": f"{server.url}/qc"},
            {"name": "Tanzania - Markets", "url": f"{server.url}/markets"},
            {
                "name": "Tanzania - Food Prices",
                "url": f"{server.url}/get",
                "last_modified": modified,
                "size": len(text),
            },
        ]
        known = {
            "wfp-food-prices-for-united-republic-of-tanzania": {"success": True, "result": {"resources": resources}}
        }
        server.routes = {
            "/api/3/action/package_show": lambda r: known.get(r.query["id"], (404, {}, {"success": False})),
            "/get": (302, {"Location": "/stored"}, ""),
            "/stored": text,
        }

    publish(table(6), "2024-07-01T00:00:00")
    return publish, follow(kind="hdx", country="Tanzania", base_url=server.url)


def test_hdx_downloads_only_a_changed_file(server, hdx, table):
    publish, run = hdx
    assert read_prices(run().files).rows.height == 12
    server.requests.clear()
    assert run().files == ()
    assert len(server.requests) == 1
    publish(table(7), "2024-08-01T00:00:00")
    fetched = run()
    assert fetched.whole
    assert read_prices(fetched.files).rows.height == 14


def test_hdx_answering_202_or_short_gives_nothing_until_it_recovers(server, hdx, table):
    publish, run = hdx
    for answer, message in [((202, {}, ""), "browser"), (table(3), "cut off")]:
        server.routes["/stored"] = answer
        with pytest.raises(SourceError, match=message):
            run()
    publish(table(6), "2024-07-01T00:00:00")
    server.script += [None, (202, {}, "")]
    assert run().whole


def test_hdx_without_the_country(server, hdx, follow):
    with pytest.raises(SourceError, match='no data set "wfp-food-prices-for-norway"'):
        follow(kind="hdx", country="Norway", base_url=server.url)()


@pytest.fixture
def fews(server, follow):
    prices = {("Ethiopia", f"{year}-{month:02}-28"): "40" for year in (2022, 2023) for month in range(1, 13)}
    prices["Ethiopia", "2024-01-28"] = ""  # not collected

    def answer(request):
        assert request.query["country"] == "ET"
        rows = [
            f'{country},"Addis Ababa, Merkato",Teff,{day},Retail,kg,ETB,{value}\r\n'
            for (country, day), value in prices.items()
            if day >= request.query.get("start_date", "")
        ]
        return "\ufeffcountry,market,product,period_date,price_type,unit,currency,value\r\n" * bool(rows) + "".join(
            rows
        )

    server.routes["/api/marketpricefacts/"] = answer
    return prices, follow(kind="fewsnet", country="Ethiopia", base_url=server.url)


def test_fewsnet_asks_for_a_window_until_something_is_new(server, fews):
    prices, run = fews
    assert read_prices(run().files).rows.height == 24
    assert run().files == ()
    assert [each.query.get("start_date") for each in server.requests] == [None, "2023-07-01"]
    prices["Ethiopia", "2024-01-28"] = "44"
    fetched = run()
    assert fetched.whole
    assert read_prices(fetched.files).rows.height == 25


def test_fewsnet_finds_an_old_revision_at_its_refresh(fews, monkeypatch):
    prices, run = fews
    run()
    prices["Ethiopia", "2022-01-28"] = "41"
    assert run().files == ()
    monkeypatch.setattr(fewsnet, "REFRESH", timedelta(0))
    assert run().whole


def test_fewsnet_ignoring_the_filter_or_sending_nothing_fails(fews):
    prices, run = fews
    run()
    prices["Kenya", "2023-12-28"] = "90"
    with pytest.raises(SourceError, match="other countries"):
        run()
    prices.clear()
    with pytest.raises(SourceError, match="no price"):
        run()


@pytest.mark.parametrize(("header", "missing"), [("DATE", "."), ("observation_date", "")])
def test_fred(server, follow, header, missing):
    server.routes["/graph/fredgraph.csv"] = f"{header},WHEAT\n2024-01-01,201.5\n2024-02-01,{missing}\n2024-03-01,199\n"
    run = follow(kind="fred", series="WHEAT", since="2024-01-01", base_url=server.url)
    assert read_prices(run().files).rows["price"].to_list() == [201.5, 199]
    assert server.requests[0].query == {"id": "WHEAT", "cosd": "2024-01-01"}
    assert run().files == ()
    server.routes["/graph/fredgraph.csv"] = "The series does not exist.\n"
    with pytest.raises(SourceError, match="id"):
        run()


def test_the_pink_sheet_is_followed_to_each_years_address(server, follow):
    def publish(year, content):
        path = f"/en/doc/{year}/related/CMO-Historical-Data-Monthly.xlsx"
        links = f"<a href='/CMO-Historical-Data-Annual.xlsx'>Annual</a> <a href='{path}?a=1&amp;b=2'>Monthly</a>"
        server.routes["/en/research/commodity-markets"] = links
        tag = {"ETag": '"same"'}
        server.routes[path] = lambda r: (304, tag, "") if r.headers["If-None-Match"] else (200, tag, content)

    run = follow(kind="pinksheet", base_url=server.url)
    for year in (2025, 2026):
        publish(year, content := b"PK\x03\x04 of %d" % year)
        assert [each.read_bytes() for each in run().files] == [content]
        assert run().files == ()
    assert server.requests[-1].query == {"a": "1", "b": "2"}
    server.routes["/en/research/commodity-markets"] = "<p>Moved</p>"
    with pytest.raises(SourceError, match="has no link to CMO-Historical-Data-Monthly"):
        run()
