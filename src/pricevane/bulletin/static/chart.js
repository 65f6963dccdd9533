// Fills the data sets that chart.py names, and draws.

const CHART = readJson("series-chart");
const MARK_WORDS = { repaired: "repaired", odd: "odd, left as found", doubtful: "doubtful" };
const BOUNDS = ["lower_80", "upper_80", "lower_95", "upper_95"];
const BOUNDARIES = ["stress_price", "alert_price", "crisis_price"];

function markText({ mark, raw }) {
  return MARK_WORDS[mark] + (mark === "repaired" ? ` from ${priceText(raw)}` : "");
}

function chartData(series, months) {
  const steps = stepsOf(series);
  const history = historyOf(series).slice(-months).map((each) => ({
    date: monthStart(each.month),
    price: each.price,
    mark: each.mark ?? null,
    tip: `${monthText(each.month)}: ${priceText(each.price)}${each.mark ? ` (${markText(each)})` : ""}`,
  }));
  const forecast = steps.map((step, at) => ({
    ...step,
    ...(at ? {} : Object.fromEntries(BOUNDS.map((bound) => [bound, step.price]))),
    date: monthStart(step.month),
    tip: `${monthText(step.month)}: forecast ${priceText(step.price)}`,
  }));
  const between = (month) => (monthStart(month) + monthStart(month + 1)) / 2;
  const bands = steps.filter((step) => step.alert_price !== null).map((step) => ({
    from: between(step.month - 1),
    to: between(step.month),
    // A falling straight-line trend can put a boundary below zero, where no price is.
    ...Object.fromEntries(BOUNDARIES.map((name) => [name, step[name] === null ? null : Math.max(step[name], 0)])),
  }));
  return { history, forecast, bands, labels: bands.slice(-1) };
}

// Returns a function that frees the chart.
async function drawChart(holder, datasets) {
  const size = { width: holder.clientWidth, height: holder.clientHeight };
  // `ast` interprets Vega's expressions, because the page's security policy forbids eval. Log level 1 is errors only:
  // Vega warns of every empty data set.
  const options = { actions: false, renderer: "svg", ast: true, logLevel: 1 };
  const { finalize } = await window.vegaEmbed(holder, { ...CHART, ...size, datasets }, options);
  return finalize;
}
