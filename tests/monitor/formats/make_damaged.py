"""Write 0001-damaged.sql, by running the release that wrote format 0001 on the files of `history`.

PYTHONPATH=<that release>/src python tests/monitor/formats/make_damaged.py
"""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pricevane

CASES = Path(__file__).parents[2] / "cases/monitor"
HEADER = "date,market,commodity,unit,currency,price\n"
NAMES = ("north", "south", "fixes", "typo", "accents", "window", "slip")
SOURCES = "".join(f'[[sources]]\nname = "{name}"\nkind = "files"\npaths = ["{name}"]\n' for name in NAMES)


def _case(name: str, unit: str) -> str:
    """Each case has a unit of its own, so that they share one store and no series."""
    return (CASES / name).read_text("utf-8").replace(",kg,", f",{unit},").replace("2027-", "2057-")


def _months(name: str, price: int, months: range) -> str:
    return HEADER + "".join(f"2021-{month:02}-15,Hanoi,{name},kg,VND,{price + month}\n" for month in months)


def history() -> list[dict[str, str]]:
    """The files that arrive before each run."""
    return [
        {
            "north/north.csv": _case("offices/north.csv", "kg"),
            "fixes/prices.csv": _case("corrections/prices.csv", "bag"),
            "typo/history.csv": _case("typo/history.csv", "tin"),
            "accents/one.csv": _months("Cá", 60000, range(1, 4)),
            "window/latest.csv": _months("Rice", 900, range(1, 7)),
            "slip/may.csv": _months("Salt", 50, range(5, 6)) + "2011-05-15,Hanoi,Oil,l,VND,70\n",
        },
        {
            "south/south.csv": _case("offices/south.csv", "kg"),
            "fixes/corrections.csv": _case("corrections/corrections.csv", "bag"),
            "typo/dec_typo.csv": _case("typo/dec_typo.csv", "tin"),
            "accents/two.csv": _months("Cà", 24000, range(1, 4)),
            "window/latest.csv": _months("Rice", 900, range(4, 10)),
            "slip/may.csv": _months("Salt", 50, range(5, 6)) + "2021-05-15,Hanoi,Oil,l,VND,70\n",
        },
    ]


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "pricevane.toml").write_text(f'model = "naive"\nhorizon = 1\n{SOURCES}')
        for files in history():
            write(folder, files)
            pricevane.run(folder)
        with closing(sqlite3.connect(folder / "pricevane.db")) as store:
            Path(__file__).with_name("0001-damaged.sql").write_text("\n".join(store.iterdump()) + "\n", "utf-8")
