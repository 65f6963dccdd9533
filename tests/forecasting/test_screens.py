import pytest
from typer.testing import CliRunner

import pricevane
from pricevane.cli import app


@pytest.fixture
def path(tmp_path):
    places = ["Kenya,Coast,Central,Maize,White", "Kenya,Coast,Central,Maize,Yellow", "Uganda,North,Central,Maize,White"]
    rows = [f"2024-{month:02},{place},0.5,{10 + month}\n" for place in places for month in range(1, 13)]
    (path := tmp_path / "prices.csv").write_text(
        "date,country,region,market,commodity,variety,lat,price\n" + "".join(rows)
    )
    return str(path)


@pytest.mark.parametrize(
    "command", ["forecast --model naive", "alerts --model naive", "backtest --model naive --table series", "tune"]
)
def test_the_screen_has_the_labels_that_tell_series_apart_and_no_others(path, command):
    header, *lines = CliRunner().invoke(app, [*command.split(), path]).stdout.splitlines()
    assert header.split()[:4] == ["country", "market", "commodity", "variety"]
    assert "latitude" not in header
    assert len({tuple(line.split()[:4]) for line in lines}) == 3


def test_python_takes_models_with_commas_as_the_command_does(path):
    assert sorted(pricevane.backtest(path, 1, model="naive, drift", table="overall")["model"]) == ["drift", "naive"]
