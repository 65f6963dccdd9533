// Draws a chart into a figure, with its legend and the button that saves it as an image.

const CHARTS = readJson("charts");
// Each key is a character and a colour, so that a saved image can draw the same legend.
const KEYS = {
  observed: ["━━", "#1c2530"], estimate: ["╍╍", "#1f5fa8"], reference: ["···", "#66707c"], low: ["█", "#b7cbe3"],
  usual: ["+", "#66707c"], bands: ["█", "#f6cdc9"], marked: ["◇", "#6b21a8"], repaired: ["◇", "#6b21a8"],
  odd: ["□", "#6b21a8"], doubtful: ["△", "#6b21a8"], heard: ["•", "#66707c"],
};
const DATE_PARTS = {
  calendar: { month: "long" },
  month: { month: "short", year: "numeric" },
  day: { dateStyle: "medium" },
  hour: { dateStyle: "medium", timeStyle: "short" },
};

async function saveImage(figure) {
  const picture = new Image();
  picture.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(figure.querySelector("svg")))}`;
  await picture.decode();
  const [title, subtitle] = [...figure.querySelector("figcaption").children].map((each) => each.textContent);
  const keys = [...figure.querySelectorAll(".legend li")];
  const [margin, line, sharpness, width] = [16, 19, 2, picture.width];
  const top = margin + 2.5 * line;
  const canvas = make("canvas", {
    width: sharpness * (width + 2 * margin),
    height: sharpness * (top + picture.height + line * (Math.ceil(keys.length / 2) + 1.5) + margin),
  });
  const pen = canvas.getContext("2d");
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(sharpness, sharpness);
  pen.drawImage(picture, margin, top);
  function write(text, x, y, colour, font = "12px") {
    Object.assign(pen, { fillStyle: colour, font: `${font} system-ui, sans-serif`, textBaseline: "top" });
    pen.fillText(text, margin + x, y, width - x);
  }
  write(title, 0, margin, "#1c2530", "bold 15px");
  write(subtitle, 0, margin + line, "#59636f");
  const below = (rows) => top + picture.height + line * (rows + 0.5);
  keys.forEach((key, at) => {
    const [x, y] = [(at % 2) * (width / 2), below(Math.floor(at / 2))];
    write(key.firstChild.textContent, x, y, key.firstChild.style.color);
    write(key.lastChild.textContent, x + 24, y, "#1c2530");
  });
  write(document.title, 0, below(Math.ceil(keys.length / 2)) + 4, "#59636f", "11px");
  make("a", { href: canvas.toDataURL(), download: `${title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80)}.png` }).click();
}

function addSaveButton(figure) {
  const button = make("button", { type: "button" }, "Save as image");
  button.addEventListener("click", () => saveImage(figure));
  figure.append(make("div", { class: "tools" }, button));
}

// `content` gives the chart's data sets, and its legend as pairs of a key and its words.
function mountChart(figure, chart, content) {
  const holder = make("div", { class: "chart", role: "img", "aria-label": `Chart: ${figure.querySelector("h3").textContent}` });
  const legend = make("ul", { class: "legend" });
  figure.append(holder, legend);
  addSaveButton(figure);
  let drawn = Promise.resolve(null);
  let width;

  // One drawing at a time: each waits for the last, and frees it.
  function draw() {
    const [datasets, keys] = content();
    width = holder.clientWidth;
    legend.replaceChildren(...keys.map(([key, words]) =>
      make("li", {}, make("b", { style: `color:${KEYS[key][1]}`, "aria-hidden": true }, KEYS[key][0]), words)));
    const spec = { ...chart, width, height: holder.clientHeight, datasets };
    // `ast` interprets Vega's expressions, because the page's security policy forbids eval. Log level 1 is errors only:
    // Vega warns of every empty data set.
    const options = { actions: false, renderer: "svg", ast: true, logLevel: 1 };
    drawn = drawn.then((last) => (last?.finalize(), window.vegaEmbed(holder, spec, options)));
  }

  draw();
  const observer = new ResizeObserver(() => holder.clientWidth !== width && !matchMedia("print").matches && draw());
  observer.observe(holder);
  return { draw, free: () => (observer.disconnect(), drawn.then((last) => last.finalize())) };
}

function mountTimeline(figure, rows, allKeys, unit) {
  const dates = new Intl.DateTimeFormat("en-GB", { ...DATE_PARTS[unit], timeZone: "UTC" });
  const keys = allKeys.filter(([key]) => rows.some((row) => row[key] !== null));
  const said = (row, key) => priceText(row[key]) + (key === "low" ? ` to ${priceText(row.high)}` : "");
  const tip = (row) =>
    [dates.format(row.date), ...keys.filter(([key]) => row[key] !== null).map(([key, words]) => `${words}: ${said(row, key)}`)].join(". ");
  return mountChart(figure, CHARTS.timeline, () => [{ rows: rows.map((row) => ({ ...row, tip: tip(row) })) }, keys]);
}

for (const figure of document.querySelectorAll("figure.timeline")) {
  const { rows: columns, keys, unit } = JSON.parse(figure.dataset.chart);
  const rows = columns.date.map((_, at) => Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[at]])));
  mountTimeline(figure, rows, keys, unit);
}
document.querySelectorAll("#map").forEach(addSaveButton);
