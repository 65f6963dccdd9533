// Reads the columns that payload.py writes.

const readJson = (id) => JSON.parse(document.getElementById(id).textContent);
const data = readJson("page-data");
const PHASE_BY_LETTER = { n: "normal", s: "stress", a: "alert", c: "crisis", u: "unknown" };

const allSeries = Array.from({ length: data.count }, (_, row) => ({ row }));
for (const [name, column] of Object.entries(data.columns)) {
  for (const series of allSeries) {
    series[name] = column.labels ? column.labels[column.code[series.row]] : column[series.row];
  }
}

const numberOrNull = (text) => (text === "" ? null : Number(text));

function historyOf(series) {
  const months = series.prices.split(",").map((text, at) => ({ month: series.start + at, price: numberOrNull(text) }));
  for (const entry of series.marks.split(";").filter(Boolean)) {
    const [month, mark, raw] = entry.split(",");
    Object.assign(months[month - series.start], { mark, raw: Number(raw) });
  }
  return months;
}

// Step 0 is the last price, which can be older than the as-of month that the other steps follow.
function stepsOf(series) {
  return (series.steps?.split(";") ?? []).map((entry, step) => {
    const values = { month: step ? series.as_of + step : series.date };
    entry.split(",").forEach((text, at) => {
      const name = data.stepColumns[at];
      values[name] = name === "phase" ? PHASE_BY_LETTER[text] : numberOrNull(text);
    });
    return step ? values : { ...values, price: series.price };
  });
}
