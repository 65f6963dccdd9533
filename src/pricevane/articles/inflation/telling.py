"""What the log says of predictions of inflation."""

import logging

import polars as pl

log = logging.getLogger(__name__)


def tell_record(record: pl.DataFrame, model: str, compared: bool) -> None:
    if not record.height:
        log.warning(
            "There is no out-of-sample error to give: no month has news, a prediction and its CPI. "
            "Check that `cpi` is monthly, and covers the articles' months and a year before them."
        )
        return
    lines = ["Out-of-sample RMSE, in percentage points:"]
    for row in record.filter((pl.col("measure") == "mom") | (pl.col("model") != model)).rows(named=True):
        name = ", ".join([row["basket"], row["measure"], *([] if row["model"] == model else [row["model"]])])
        line = f"  {name}: {row['rmse']:.3f}, against {row['rmse_without_news']:.3f} without news"
        if row["ratio_lower_95"] is not None:
            line += (
                f" (ratio {row['ratio']:.2f}, 95% interval {row['ratio_lower_95']:.2f} to {row['ratio_upper_95']:.2f})"
            )
        lines.append(f"{line}, over {row['months']} months")
    log.info("\n".join(lines))
    if compared and "survey" not in record["model"]:
        log.warning("`compare` shares no month and basket with the scored predictions, so it is not scored.")


def tell_if_open(days: pl.Series, closes: pl.Series) -> None:
    last, close = days.sort()[-1], closes[-1]
    if last < close:
        log.info("The last window runs to %s and the articles end on %s, so its sentiment may change.", close, last)
