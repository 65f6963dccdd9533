// Values as text, and text as elements. Nothing on the page is ever parsed as HTML.

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter((child) => child !== null && child !== false && child !== ""));
  return element;
}

const NONE = "–";
const MONTH_FORMAT = new Intl.DateTimeFormat("en", { month: "short", year: "numeric", timeZone: "UTC" });
const monthStart = (month) => Date.UTC(1970, month, 1);
const monthText = (month) => MONTH_FORMAT.format(monthStart(month));
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const countText = (count) => count.toLocaleString("en");
const percentText = (percent) => (percent === null ? NONE : `${percent > 0 ? "+" : percent < 0 ? "−" : ""}${countText(Math.abs(percent))}%`);
const small = (text) => make("small", {}, text);
const quiet = (text) => make("span", { class: "quiet" }, text);
// Keeps a right-to-left name from reordering the words around it.
const label = (text) => make("bdi", {}, text);

function priceText(price) {
  if (price === null) return NONE;
  return price.toLocaleString("en", Math.abs(price) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 });
}

// No forecast is certain, so none reads 0% or 100%.
function chanceText(percent) {
  if (percent === null) return NONE;
  return percent < 1 ? "<1%" : percent >= 99 ? ">99%" : `${percent}%`;
}

function phaseBadge(phase, series) {
  const unknown = series.kind === "wage" ? "Not judged" : "Too short";
  return make("span", { class: `phase ${phase}` }, phase === "unknown" ? unknown : capital(phase));
}

// A series without ALPS never reads "normal", even provisionally.
function provisionalText({ provisional_phase: phase }) {
  return phase && `provisional: ${phase === "normal" ? "below stress" : phase}`;
}
