"""The Holt-Winters paper's comparison: tuned Holt-Winters, Prophet, ARIMA, MLP, LSTM and CNN on five RATIN series.

It needs an environment of its own: pricevane, prophet and torch.

    python benchmarks/paper_models.py RATIN_FILE [--windows 6]

The series are the wholesale series with the most prices in the file's last 1,760 days, one to a market. The last
`--windows` spans of 30 days are held out. Holt-Winters' setting is tuned, and the networks are trained, on the prices
before the first of them. At each origin every model gets the prices up to it, cleaned as of that day; Holt-Winters,
ARIMA and Prophet are fitted again. Only real prices are scored.
"""

import argparse
import logging
import os
import time
from collections import defaultdict
from datetime import timedelta
from importlib.metadata import version

import numpy as np
import pandas as pd
import polars as pl
import torch
from numpy.lib.stride_tricks import sliding_window_view
from prophet import Prophet
from threadpoolctl import threadpool_limits
from torch import nn

import pricevane
from pricevane.forecasting.metrics import POINT_METRICS
from pricevane.forecasting.tuning.grid import AXES
from pricevane.prices.labels import with_key

SERIES, SPAN, WINDOW = 5, 1760, 30
LAGS, EPOCHS, PATIENCE, BATCH = 60, 40, 5, 64


def wholesale(path, as_of=None):
    table = pricevane.load(path, frequency="day", as_of=as_of).cleaned
    rows = with_key(table, table.prices).filter(pl.col("price_type").str.to_lowercase() == "wholesale")
    return rows.select("date", "market", "commodity", "currency", "price")


class Lstm(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm, self.out = nn.LSTM(1, 32, batch_first=True), nn.Linear(32, WINDOW)

    def forward(self, lags):
        return self.out(self.lstm(lags[:, :, None])[0][:, -1])


NETWORKS = {
    "MLP": lambda: nn.Sequential(nn.Linear(LAGS, 64), nn.ReLU(), nn.Linear(64, WINDOW)),
    "LSTM": Lstm,
    "CNN": lambda: nn.Sequential(
        nn.Unflatten(1, (1, LAGS)),
        nn.Conv1d(1, 16, 5),
        nn.ReLU(),
        nn.MaxPool1d(2),
        nn.Flatten(),
        nn.Linear(16 * ((LAGS - 4) // 2), WINDOW),
    ),
}


def daily_logs(rows, origin):
    """One log price a day up to the origin, interpolated; after the last price it stays level."""
    days = (rows["date"] - origin).dt.total_days().to_numpy()
    return np.interp(np.arange(days[0], 1), days, np.log(rows["price"].to_numpy()))


def train(make, logs):
    """Learn the next 30 log prices from the last 60, both less the latest. The last fifth stops the training."""
    torch.manual_seed(0)
    spans = sliding_window_view(logs, LAGS + WINDOW)
    spans = spans - spans[:, [LAGS - 1]]
    scale, cut = spans.std(), len(spans) * 4 // 5
    spans = torch.tensor(spans / scale, dtype=torch.float32)
    taught, checked = spans[: cut - WINDOW], spans[cut:]
    network, loss = make(), nn.MSELoss()
    optimiser, best, best_epoch = torch.optim.Adam(network.parameters(), 1e-3), np.inf, 0
    for epoch in range(EPOCHS):
        for batch in taught[torch.randperm(len(taught))].split(BATCH):
            optimiser.zero_grad()
            loss(network(batch[:, :LAGS]), batch[:, LAGS:]).backward()
            optimiser.step()
        with torch.no_grad():
            error = loss(network(checked[:, :LAGS]), checked[:, LAGS:]).item()
        if error < best:
            best, best_epoch, kept = error, epoch, {name: each.clone() for name, each in network.state_dict().items()}
        elif epoch - best_epoch >= PATIENCE:
            break
    network.load_state_dict(kept)

    def forecast(rows, origin):
        recent = daily_logs(rows, origin)[-LAGS:]
        with torch.no_grad():
            changes = network(torch.tensor((recent - recent[-1])[None] / scale, dtype=torch.float32))
        return np.exp(recent[-1] + scale * changes[0].numpy())

    return forecast


def prophet(rows, origin):
    model = Prophet(uncertainty_samples=0).fit(
        pd.DataFrame({"ds": rows["date"].to_list(), "y": rows["price"].to_list()})
    )
    return model.predict(pd.DataFrame({"ds": pd.date_range(origin, periods=WINDOW + 1)[1:]}))["yhat"].to_numpy()


def built_in(**choice):
    def forecast(rows, origin):
        return pricevane.forecast(rows, WINDOW, as_of=origin, frequency="day", max_age=SPAN, **choice)["forecast"]

    return forecast


def cpu_seconds():
    """Prophet fits in a child process."""
    return time.process_time() + os.times().children_user + os.times().children_system


def compare(key, known, outcomes, seconds):
    """One series' forecasts beside their outcomes. `known` holds all the rows as of each origin."""
    start = min(known)
    histories = {origin: rows.filter(pl.col("date") > start - timedelta(SPAN), **key) for origin, rows in known.items()}

    def tuned():
        settings = pricevane.tune(histories[start], frequency="day")
        print(key["market"], settings.select(AXES).row(0), flush=True)
        return built_in(settings=settings)

    makers = {
        "Last price": lambda: built_in(model="naive"),
        "Holt-Winters": tuned,
        "ARIMA": lambda: built_in(model="arima"),
        "Prophet": lambda: prophet,
        **{name: lambda make=make: train(make, daily_logs(histories[start], start)) for name, make in NETWORKS.items()},
    }
    for name, make in makers.items():
        started, model = cpu_seconds(), make()
        for origin, rows in histories.items():
            dates = pl.date_range(origin + timedelta(1), origin + timedelta(WINDOW), eager=True)
            frame = pl.DataFrame({"date": dates, "forecast": np.asarray(model(rows, origin), float), "origin": origin})
            yield frame.join(outcomes.filter(**key), on="date").with_columns(model=pl.lit(name))
        seconds[name] += cpu_seconds() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ratin", help="RATIN's price file")
    parser.add_argument("--windows", type=int, default=6, help="held-out spans of 30 days")
    arguments = parser.parse_args()
    os.environ["PRICEVANE_THREADS"] = "1"
    torch.set_num_threads(1)
    threadpool_limits(1)
    logging.disable(logging.WARNING)

    now = wholesale(arguments.ratin)
    end = now["date"].max()
    counts = now.filter(pl.col("date") > end - timedelta(SPAN)).group_by("market", "commodity", "currency").len()
    chosen = counts.sort("len", "market", descending=[True, False]).unique("market", keep="first", maintain_order=True)
    origins = [end - timedelta(WINDOW * back) for back in range(arguments.windows, 0, -1)]
    known, seconds = {origin: wholesale(arguments.ratin, origin) for origin in origins}, defaultdict(float)
    keys = chosen.head(SERIES).drop("len").to_dicts()
    scored = pl.concat(frame for key in keys for frame in compare(key, known, now.rename({"price": "actual"}), seconds))

    by_window = scored.group_by("model", "market", "origin", maintain_order=True).agg(rmspe=POINT_METRICS["rmspe"])
    table = by_window.pivot("market", index="model", values="rmspe", aggregate_function="mean")
    table = table.with_columns(
        mean=pl.mean_horizontal(pl.exclude("model")), cpu_seconds=pl.col("model").replace_strict(dict(seconds))
    )
    print(f"Mean RMSPE (%) of {by_window.height // table.height} windows, from {origins[0]} to {end}")
    shape = {"tbl_hide_column_data_types": True, "tbl_hide_dataframe_shape": True, "tbl_width_chars": 200}
    with pl.Config(tbl_formatting="MARKDOWN", float_precision=2, tbl_cols=-1, **shape):
        print(table)
    print(", ".join(f"{name} {version(name)}" for name in ("prophet", "torch", "statsmodels", "numba", "numpy")))


if __name__ == "__main__":
    main()
