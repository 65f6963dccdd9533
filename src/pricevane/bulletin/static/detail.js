// One series opened: its chart, what is known of its data, and the chart's numbers.

const NARROW = matchMedia("(max-width: 860px)");
const SPANS = [["1 year", 13], ["3 years", 37], ["5 years", 61], ["All", Infinity]];

function legend({ history, forecast, bands }) {
  const marks = new Set(history.map((each) => each.mark));
  const entries = [
    ["observed", "Monthly price", true],
    ["estimate", "Forecast", forecast.length],
    ["low", "80% and 95% ranges", forecast.length],
    ["usual", "Usual price", forecast.some((step) => step.usual !== null)],
    ["bands", "ALPS bands", bands.length],
    ...Object.entries(MARK_WORDS).map(([mark, words]) => [mark, capital(words), marks.has(mark)]),
  ];
  return entries.filter(([, , shown]) => shown);
}

function changesText(series) {
  const spans = { "1m": "a month before", "3m": "3 months", "6m": "6 months", "12m": "a year", "5y": "the five-year average" };
  const known = Object.entries(spans).filter(([span]) => series[`change_${span}`] !== null);
  return known.length && `${known.map(([span, words]) => `${percentText(series[`change_${span}`])} on ${words}`).join(", ")}.`;
}

function remarks(series) {
  const repaired = historyOf(series).filter((each) => each.mark === "repaired");
  const repairs = repaired.slice(-3).map((each) => `${monthText(each.month)}, ${priceText(each.raw)} to ${priceText(each.price)}`);
  const earlier = repaired.length > repairs.length ? `; and ${repaired.length - repairs.length} earlier` : "";
  const facts = [
    `${countText(series.history)} monthly price${series.history === 1 ? "" : "s"}.`,
    series.data && `Data: ${series.data}.`,
    series.peer_gap !== null && `${percentText(series.peer_gap)} against other markets.`,
    series.ifpa !== null && `IFPA ${series.ifpa.toFixed(2)}${data.deflated ? "" : ", not deflated"}.`,
    series.model && `Model: ${series.model}.`,
  ];
  return [
    series.group === "stale" && `Stale: no price since ${monthText(series.date)}, so no phase and no forecast.`,
    series.why && `${capital(series.why)}.`,
    changesText(series),
    series.note,
    series.doubtful && !series.note?.includes("doubtful") && "The latest price is doubtful. Verify it.",
    repairs.length && `Repaired: ${repairs.join("; ")}${earlier}.`,
    series.spliced && "Prices from before a redenomination are restated in today's money.",
    series.shortened && "The oldest prices are not drawn, to keep this file small. The figures use them.",
    facts.filter(Boolean).join(" "),
  ].filter(Boolean);
}

function stepTable(series) {
  const columns = {
    Price: (step) => priceText(step.price),
    "80% range": (step, at) => (at ? `${priceText(step.lower_80)} to ${priceText(step.upper_80)}` : "observed"),
    "95% range": (step, at) => (at ? `${priceText(step.lower_95)} to ${priceText(step.upper_95)}` : NONE),
    Usual: (step) => priceText(step.usual),
    "Alert from": (step) => priceText(step.alert_price),
    "Crisis from": (step) => priceText(step.crisis_price),
    "Chance of alert": (step, at) => (at ? chanceText(step.p_alert) : NONE),
    "Chance of crisis": (step, at) => (at ? chanceText(step.p_crisis) : NONE),
    Phase: (step) => phaseBadge(step.phase, series),
  };
  const head = make("tr", {}, ...["Month", ...Object.keys(columns)].map((name) => make("th", { scope: "col" }, name)));
  const rows = stepsOf(series).map((step, at) =>
    make("tr", {}, make("th", { scope: "row" }, monthText(step.month)),
      ...Object.values(columns).map((cell) => make("td", {}, cell(step, at)))));
  const table = make("table", { class: "steps" }, make("thead", {}, head), make("tbody", {}, ...rows));
  return make("details", {}, make("summary", {}, "Month by month"), make("div", { class: "scroll", tabindex: 0 }, table));
}

// Fills `cell`, which is already on the page, and returns a function that frees its charts.
async function openDetail(series, cell) {
  await loadNumbers(series);
  const figure = (title, subtitle) => make("figure", {}, make("figcaption", {}, make("h3", {}, title), small(label(subtitle))));
  const title = label(`${series.goods}, ${series.name}`);
  const [main, season] = [figure(title, series.terms), figure("This year against earlier years", `${series.goods}, ${series.name}`)];
  const length = historyOf(series).length;
  const spans = SPANS.filter(([, months]) => months < length || months === Infinity);
  let [, months] = spans[Math.min(NARROW.matches ? 0 : 1, spans.length - 1)];
  const choices = spans.map(([words, count]) => {
    const input = make("input", { type: "radio", name: `span-${series.row}` });
    input.checked = count === months;
    input.addEventListener("change", () => ((months = count), charts[0].draw()));
    return make("label", {}, input, make("span", {}, words));
  });
  const rows = seasonRows(series);
  const compared = rows.some((row) => row.estimate !== null || row.reference !== null);
  cell.append(
    make("div", { class: compared ? "pair uneven" : "" }, main, compared && season),
    ...remarks(series).map((text) => make("p", { class: "aside" }, text)),
    ...(series.steps ? [stepTable(series)] : []),
  );
  const year = 1970 + Math.floor(series.date / 12);
  const keys = [["observed", `${year}`], ["estimate", `${year - 1}`], ["reference", "Five-year average"], ["low", "Five-year range"]];
  const charts = [
    mountChart(main, CHARTS.series, () => [chartData(series, months), legend(chartData(series, months))]),
    ...(compared ? [mountTimeline(season, rows, keys, "calendar")] : []),
  ];
  if (choices.length > 1) {
    main.querySelector(".tools").prepend(make("fieldset", { class: "switch" }, make("legend", { class: "unseen" }, "History shown"), ...choices));
  }
  return () => charts.forEach((chart) => chart.free());
}
