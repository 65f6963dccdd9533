// The watch list: its filters, its rows a page at a time, and the links that lead into it.

const PAGE_ROWS = 8;
const MORE_ROWS = 50;
const form = document.getElementById("filters");
const fields = form.elements;
const tabs = [...form.querySelectorAll("[name=group]")];
const table = document.getElementById("list");
const more = document.getElementById("more-series");
const opened = new Map();
let matches = [];
let shown = 0;

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const ranks = {};
for (const series of allSeries) series.rank = ranks[series.group] = (ranks[series.group] ?? 0) + 1;

function riskCell(series) {
  if (series.risk === null) return [quiet(series.kind === "wage" ? NONE : "too short")];
  const bar = make("span", { class: "bar" }, make("span", { style: `width:${series.risk}%` }));
  return [make(series.at_risk ? "strong" : "span", {}, chanceText(series.risk)), bar];
}

function firstAlertText(series) {
  if (series.in_alert) return make("strong", {}, "now");
  if (series.first_alert !== null) return make("strong", {}, monthText(series.first_alert));
  return quiet(series.without_alps ? NONE : "not expected");
}

// Each column's heading, class and content.
const LAST_PRICE = ["Last price", "number", (series) => [
  priceText(series.price), small(monthText(series.date)), !!series.doubtful && make("span", { class: "tag" }, "verify"),
]];
const LIVE_COLUMNS = [
  LAST_PRICE,
  ["3 months", "number", (series) => [make(series.rising_fast ? "strong" : "span", {}, percentText(series.change_3m))]],
  ["Against usual", "number", (series) => [percentText(series.signal_gap)]],
  ["Risk", "number", riskCell],
  ["ALPS now", "alps", (series) => [
    phaseBadge(series.phase, series), small(series.alps?.toFixed(2) ?? provisionalText(series)),
  ]],
  ["Chance of alert", "number", (series) => [
    chanceText(series.p_alert), series.p_crisis !== null && small(`crisis ${chanceText(series.p_crisis)}`),
  ]],
  ["In alert from", "number", (series) => [firstAlertText(series)]],
];
const STALE_COLUMNS = [
  LAST_PRICE,
  ["Months silent", "number", (series) => [countText(series.as_of - series.date)]],
  ["Monthly prices", "number", (series) => [countText(series.history)]],
];
const columnsOf = (group) => (group === "stale" ? STALE_COLUMNS : LIVE_COLUMNS);

function toggle(series, row) {
  const close = opened.get(series);
  row.querySelector("button").setAttribute("aria-expanded", !close);
  row.classList.toggle("open", !close);
  if (close) {
    close();
    opened.delete(series);
    row.nextSibling.remove();
  } else {
    const cell = make("td", { colspan: row.cells.length });
    row.after(make("tr", { class: "detail" }, cell));
    const opening = openDetail(series, cell);
    opened.set(series, () => opening.then((free) => free()));
  }
}

function seriesRow(series) {
  const button = make("button", { type: "button", "aria-expanded": false }, label(series.goods), make("span", { class: "unseen" }, ` in ${series.name}`));
  const row = make("tr", { class: "series" },
    make("th", { scope: "row" }, make("span", { class: "rank" }, series.group === "stale" ? "" : series.rank), button, small(series.terms)),
    make("td", { class: "wide" }, label(series.name), small(label(series.area))),
    ...columnsOf(series.group).map(([heading, style, content]) => make("td", { class: style, "data-label": heading }, ...content(series))));
  row.addEventListener("click", () => toggle(series, row));
  return row;
}

function showMore(count) {
  const rows = matches.slice(shown, shown + count).map(seriesRow);
  table.tBodies[0].append(...rows);
  shown += rows.length;
  more.hidden = shown === matches.length;
  document.getElementById("found").textContent = matches.length
    ? `Showing ${countText(shown)} of ${countText(matches.length)} series.`
    : "No series matches here.";
  return rows;
}

function filtered() {
  const words = fold(fields.words.value).split(/\s+/).filter(Boolean);
  const [place, goods, signal] = [fields.place.value, fields.goods.value, fields.signal.value];
  const text = (series) => (series.text ??= fold([series.name, series.area, series.goods, series.terms].join(" ")));
  return allSeries.filter((series) =>
    (!place || series.place === Number(place)) && (!goods || series.goods === goods) && (!signal || series[signal])
    && words.every((word) => text(series).includes(word)));
}

// With `follow`, a filter that leaves this tab empty moves to the first tab that has a match.
function refresh({ follow = false, openFirst = false } = {}) {
  const found = filtered();
  const inTab = (tab) => found.filter((series) => series.group === tab.value);
  for (const tab of tabs) tab.parentNode.querySelector("small").textContent = countText(inTab(tab).length);
  let tab = tabs.find((each) => each.checked);
  if (follow && !inTab(tab).length) tab = tabs.find((each) => inTab(each).length) ?? tab;
  tab.checked = true;
  [matches, shown] = [inTab(tab), 0];

  for (const close of opened.values()) close();
  opened.clear();
  const headings = [["Commodity", ""], ["Market", ""], ...columnsOf(tab.value)];
  table.tHead.replaceChildren(make("tr", {}, ...headings.map(([heading, style]) => make("th", { scope: "col", class: style }, heading))));
  table.tBodies[0].replaceChildren();
  table.hidden = !matches.length;
  const [first] = showMore(PAGE_ROWS);
  if (first && (openFirst || matches.length === 1)) toggle(matches[0], first);
}

function fillChoices(select, entries) {
  const order = new Intl.Collator("en").compare;
  const options = document.createDocumentFragment();
  for (const [value, text] of [...new Map(entries)].sort((a, b) => order(a[1], b[1]))) options.append(new Option(text, value));
  select.append(options);
}

function setFilters({ group, goods = "", place = "", signal = "" }) {
  [fields.words.value, fields.goods.value, fields.place.value, fields.signal.value] = ["", goods, place, signal];
  (tabs.find((tab) => tab.value === group) ?? tabs[0]).checked = true;
  refresh({ follow: true, openFirst: group !== "stale" });
}

fillChoices(fields.place, allSeries.map((series) => [series.place, series.area ? `${series.name} (${series.area})` : series.name]));
fillChoices(fields.goods, allSeries.map((series) => [series.goods, series.goods]));
form.addEventListener("input", (event) => refresh({ follow: event.target.name !== "group" }));
form.addEventListener("submit", (event) => event.preventDefault());
fields.clear.addEventListener("click", () => setFilters({}));
more.addEventListener("click", () => showMore(MORE_ROWS)[0].querySelector("button").focus());
for (const link of document.querySelectorAll("a[data-group], a[data-signal]")) {
  link.addEventListener("click", () => setFilters(link.dataset));
}

// Without scripts, every row of a long table stays in view.
for (const button of document.querySelectorAll(".reveal")) {
  const extra = button.previousElementSibling.querySelectorAll(".extra");
  const expand = (all) => ((button.hidden = all), extra.forEach((row) => (row.hidden = !all)));
  expand(false);
  button.addEventListener("click", () => (expand(true), (extra[0].tabIndex = -1), extra[0].focus()));
}

form.hidden = false;
refresh({ openFirst: true });
