// Reads the columns that payload.py writes, and undoes packing.py.

const readJson = (id) => JSON.parse(document.getElementById(id).textContent);
const data = readJson("page-data");

const allSeries = Array.from({ length: data.count }, (_, row) => ({ row }));
for (const [name, column] of Object.entries(data.columns)) {
  for (const series of allSeries) {
    series[name] = column.labels ? column.labels[column.code[series.row]] : column[series.row];
  }
}

function unpack(text) {
  const base = data.alphabet.length / 2;
  const numbers = [];
  let [code, last] = [0, 0];
  for (const character of text) {
    const digit = data.alphabet.indexOf(character);
    code = code * base + (digit % base);
    if (digit >= base) continue;
    if (code) last += code % 2 ? (code - 1) / 2 : -code / 2;
    numbers.push(code ? last : null);
    code = 0;
  }
  return numbers;
}

function fromOrdinal(ordinal, figures) {
  if (!ordinal) return ordinal;
  const [size, lowest] = [Math.abs(ordinal), 10 ** (figures - 1)];
  const power = Math.floor(size / (9 * lowest)) + data.smallestPower;
  return Math.sign(ordinal) * Number(`${lowest + (size % (9 * lowest))}e${power - figures + 1}`);
}

function historyOf(series) {
  const prices = unpack(series.prices).map((each) => fromOrdinal(each, data.figures.history));
  const months = prices.map((price, age) => ({ month: series.date - age, price }));
  for (const entry of series.marks.split(";").filter(Boolean)) {
    const [month, mark, raw] = entry.split(",");
    Object.assign(months[series.date - month], { mark, raw: Number(raw) });
  }
  return months.reverse();
}

// Step 0 is the last price, which can be older than the as-of month that the other steps follow.
function stepsOf(series) {
  if (!series.steps) return [];
  const [prices, chances] = [unpack(series.steps), unpack(series.chances)];
  const length = prices.length / data.stepPrices.length;
  return Array.from({ length }, (_, step) => ({
    ...Object.fromEntries(data.stepPrices.map((name, at) => [name, fromOrdinal(prices[at * length + step], data.figures.steps)])),
    ...(step ? { month: series.as_of + step } : { month: series.date, price: series.price }),
    p_alert: chances[step],
    p_crisis: chances[length + step],
    phase: data.phases[chances[2 * length + step]],
  }));
}
