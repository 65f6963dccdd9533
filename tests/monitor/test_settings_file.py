import sys
import tomllib

import polars as pl
import pytest

import pricevane
from pricevane import InputError
from pricevane.cli import main
from pricevane.monitor.project import Project
from pricevane.options.prices import ReportOptions

SOURCE = '[[sources]]\nname = "prices"\nkind = "files"\npaths = ["a.csv"]\n'


def command(monkeypatch, *words):
    monkeypatch.setattr(sys, "argv", ["pricevane", *map(str, words)])
    monkeypatch.setattr("logging.Logger.addHandler", lambda *_: None)
    with pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code


def test_init_takes_several_files_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["a.csv", "marché '2' #{x}.csv"]
    for name in names:
        (tmp_path / name).write_text("date,price\n")
    assert command(monkeypatch, "init", "new", "--prices", *names, "--country", "Uganda") == 0
    text = (tmp_path / "new/pricevane.toml").read_text("utf-8")
    files, hdx = Project.open("new").settings.sources
    assert (files.paths, hdx.kind) == ([(tmp_path / name).as_posix() for name in names], "hdx")
    assert command(monkeypatch, "init", "new", "--prices", "a.csv") == 2
    assert (tmp_path / "new/pricevane.toml").read_text("utf-8") == text
    assert tomllib.loads(text).keys() == {"timezone", "horizon", "sources", "notifications"}


@pytest.mark.parametrize(
    ("options", "said"),
    [({}, "needs a source"), ({"prices": "no.csv"}, "no.csv"), ({"country": "Uganda", "horizon": 0}, "horizon")],
)
def test_a_refused_init_leaves_nothing(tmp_path, options, said):
    with pytest.raises(InputError, match=said):
        pricevane.init(tmp_path / "new", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"horizn = 3\n{SOURCE}", "horizn: no such setting here. Write horizon"),
        (f"horizon = true\n{SOURCE}", "horizon: Give a whole number from 1 to 36."),
        (f'timezone = "Kampala"\n{SOURCE}', "timezone: Give the name of a time zone"),
        (f"{SOURCE}horizon = 3", "sources[1].horizon: no such setting here. Move it to the top"),
        (f'{SOURCE}[[sources]]\nname = "b"\nkind = "fred"', "sources[2].series: missing"),
        (SOURCE.replace("files", "file"), "sources[1].kind: choose one of"),
        (SOURCE * 2, 'sources[2].name: "prices" is taken'),
        (f'{SOURCE}[reading.price]\ndecimal = ","', "reading.price: no source has this name"),
        (f'{SOURCE}[notifications]\ntargets = ["json://me:hunter2@127.0.0.1"]', "notifications.targets[1]: give"),
        (f'store = "postgresql://me:hunter2@127.0.0.1/db"\n{SOURCE}', "store: a password belongs"),
        (f'basket = "no.csv"\n{SOURCE}', 'basket: "no.csv" is not a file'),
        ('store_env = "UNSET_STORE"\n' + SOURCE, "UNSET_STORE is not set"),
        (f'{SOURCE}[reading.prices]\nplace = "Gulu"', "reading.prices.place: prices take only"),
        (f'{SOURCE}[reading.prices]\ndate_order = "hunter2. So"', "reading.prices.date_order: Choose one of: dmy"),
        (f'max_age = "hunter2"\n{SOURCE}', "max_age: Give a whole number"),
        (f'repair = "hunter2"\n{SOURCE}', "repair: Give true or false"),
        (f"aliases = 3\n{SOURCE}", "aliases: Input should be a valid string"),
        (f'as_of = "2024-01"\n{SOURCE}', "as_of: no such setting"),
        (f'encoding = "cp1252"\n{SOURCE}', "encoding: no such setting here. Put it under [reading.NAME]"),
        ("horizon = six", "line 1"),
    ],
)
def test_a_mistake_is_named_by_its_key(tmp_path, text, said):
    (tmp_path / "pricevane.toml").write_text(text, "utf-8-sig")
    with pytest.raises(InputError) as refusal:
        pricevane.run(tmp_path)
    assert said in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("setting", ['store_env = "STORE"', "store = '{}'"])
@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@/db?host={}",
        "postgresql://me:a@hunter2@/db?host={}",
        "postgresql://me:hunter2/db?host={}",
        "postgresql:///me:hunter2?host={}",
        "postgresql://me@/db?host={}&hunter2=1",
        "postgresql://me@/db?host={}&sslmode=hunter2",
        "postgresql://me@/db?host={}&port=hunter2",
        "postgresql:/me:hunter2@server/db",
        "postgresql//me:hunter2@server/db",
        "me:hunter2@server/db",
        "sqlite:///me:hunter2@server/db",
        "host=server password=hunter2",
    ],
)
def test_a_malformed_store_url_is_never_echoed(tmp_path, monkeypatch, caplog, setting, url):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("STORE", url := url.format(tmp_path))  # a folder with no socket in it
    (tmp_path / "pricevane.toml").write_text(f"{setting.format(url)}\n{SOURCE}")
    with pytest.raises(InputError) as refusal:
        pricevane.run(tmp_path)
    error = refusal.value
    while error:
        assert "hunter2" not in repr(error)
        error = error.__cause__ or error.__context__
    assert "hunter2" not in caplog.text + repr(list(tmp_path.iterdir()))


def test_the_exit_status_tells_cron(monitor, prices, monkeypatch, capsys):
    assert command(monkeypatch, "run", monitor.folder) == 1
    monitor.write(prices)
    assert command(monkeypatch, "run", monitor.folder) == 0
    with monitor.open(write=True):
        assert command(monkeypatch, "run", monitor.folder, "--wait", 0) == 3
    capsys.readouterr()
    assert command(monkeypatch, "status", monitor.folder) == 0
    shown = capsys.readouterr().out
    assert all(each in shown for each in ("up to date", "2023-12-15", "updated", "incomplete"))
    assert command(monkeypatch, "export", monitor.folder, "prices", "--out", "-") == 0
    assert len(capsys.readouterr().out.splitlines()) == 721
    assert command(monkeypatch, "export", monitor.folder, "price") == 2
    monkeypatch.setattr("pricevane.monitor.running._update", lambda *_: 1 / 0)
    assert command(monkeypatch, "run", monitor.folder) == 2


@pytest.mark.parametrize(
    ("paths", "out", "status"),
    [
        ("prices.csv", "prices.csv", 2),
        ("*.csv", "alerts.csv", 2),
        (".", "out/alerts.csv", 2),
        ("**/*.csv", "out/alerts.csv", 2),
        ("*.csv", "out/alerts.csv", 0),
        ("*.csv", "alerts.parquet", 0),
    ],
)
def test_an_export_lands_in_no_source(tmp_path, monkeypatch, paths, out, status):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    (tmp_path / "pricevane.toml").write_text(SOURCE.replace("a.csv", paths))
    assert command(monkeypatch, "export", ".", "alerts", "--out", out) == status
    assert (tmp_path / out).exists() == (status == 0)


def test_unknown_holidays_are_named_by_their_key(monitor, prices):
    monitor.configure('holidays = "Ugnda"')
    monitor.write(prices)
    with pytest.raises(InputError, match=r'^holidays in pricevane\.toml is "Ugnda"'):
        monitor.run()


def test_the_first_releases_settings_are_taken(tmp_path):
    (tmp_path / "pricevane.toml").write_text(
        'timezone = "Africa/Kampala"\nhorizon = 3\nmodel = "ets"\nmax_age = 90\nholidays = "UG"\ncovariate_lag = 5\n'
        f'official_lag = 7\ntune = true\nstore = "a.db"\n{SOURCE}holds = "posts"\n'
        '[reading.prices]\ncolumn = { text = "Body" }\ndate_order = "dmy"\ndecimal = ","\nsheet = "A"\n'
        '[notifications]\nlowest_phase = "alert"\nalps_margin = 0.5\nrisk_margin = 0.1\nmax_lines = 5\n'
    )
    project = Project.open(tmp_path)
    options = {"horizon": 3, "model": "ets", "holidays": "UG", "covariate_lag": 5, "official_lag": 7}
    assert project.options(ReportOptions) == options | {"timezone": "Africa/Kampala"}
    assert project.reading(*project.settings.sources) == {"column": {"text": "Body"}, "date_order": "dmy", "sheet": "A"}


def test_a_source_is_advised_its_own_section_which_works(monitor, prices, monkeypatch, capsys, caplog):
    monitor.configure(more=(source := SOURCE.replace('"prices"', '"my rates"').replace("a.csv", "rates")))
    monitor.write(pl.DataFrame({"date": ["03/04/2018", "05/06/2018"], "price": [1, 2]}), "rates/a.csv")
    advice = 'date_order = "dmy" under [reading."my rates"]'
    assert advice in monitor.take(prices)["my rates"]
    assert advice in caplog.text
    line, section = advice.split(" under ")
    monitor.configure(more=f"{source}{section}\n{line}")
    assert list(monitor.take(prices.head(360))) == ["prices"]
    assert command(monkeypatch, "status", monitor.folder) == 0
    assert "run once with --accept-shorter." in capsys.readouterr().out


def test_a_basket_is_advised_settings_which_work(monitor, prices, caplog):
    monitor.write(prices.filter(market="Gulu").with_columns(price_type=pl.lit("Farm gate")))
    monitor.write(prices.filter(market="Lira").with_columns(price_type=pl.lit("Wholesale")), "more.csv")
    (monitor.folder / "basket.csv").write_bytes("item,quantity,unit,note\nMaize,10,kg,café\n".encode("cp1252"))
    monitor.configure(top := 'basket = "basket.csv"\n')
    with pytest.raises(InputError, match=r'basket_encoding = "cp1252" in pricevane\.toml'):
        monitor.run()
    monitor.configure(top := f'{top}basket_encoding = "cp1252"\n')
    assert "There is no basket cost" in monitor.run().bulletin.read_text("utf-8")
    assert "price_type in pricevane.toml" in caplog.text
    monitor.configure(f'{top}price_type = "Wholesale"')
    assert "There is no basket cost" not in monitor.run().bulletin.read_text("utf-8")
    assert monitor.export("rounds").height == 1
