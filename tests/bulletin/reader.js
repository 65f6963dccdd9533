// Uses the page as a reader would, and leaves what it saw in <pre id="seen">.
const seen = { errors: [] };
addEventListener("error", (event) => seen.errors.push(event.message));
addEventListener("unhandledrejection", (event) => seen.errors.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => seen.errors.push(`blocked ${event.blockedURI}`));
console.error = (...words) => seen.errors.push(words.join(" "));

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);

async function look() {
  if (!all(".detail").length) all(".series button")[0].click();
  const ready = () => all(".detail .chart").length && all(".chart svg").length === all(".chart").length;
  for (let tries = 0; tries < 100 && !ready(); tries++) await new Promise((go) => setTimeout(go, 20));
  const main = ".detail figure:first-child";
  const drawn = (mark) => all(`${main} .role-mark.mark-${mark} > *`).length;
  return {
    rows: texts(".series"),
    title: texts(".detail h3")[0],
    remarks: texts(".detail .aside").join(" "),
    labels: texts(`${main} .role-mark text`),
    lines: drawn("line"),
    fans: drawn("area"),
    bands: drawn("rect"),
    overflow: document.documentElement.scrollWidth - innerWidth,
  };
}

function search(words) {
  const [box] = all("[name=words]");
  box.value = words;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  return look();
}

// Presses each Save button, and notes the file's name and the start of its content in place of the download.
async function saveAll() {
  const saved = [];
  HTMLAnchorElement.prototype.click = function () { saved.push([this.download, this.href.slice(0, 14), this.href.length]); };
  const buttons = all(".tools button");
  buttons.forEach((button) => button.click());
  for (let tries = 0; tries < 200 && saved.length < buttons.length; tries++) await new Promise((go) => setTimeout(go, 20));
  delete HTMLAnchorElement.prototype.click;
  return saved;
}

addEventListener("load", async () => {
  seen.first = await look();
  seen.steps = all(".steps tbody tr").map((row) => [...row.cells].map((cell) => cell.textContent));
  seen.saved = await saveAll();
  seen.season = [...document.querySelectorAll(".detail figure:last-child .mark-rule.role-mark line")].map((each) => each.__data__.datum.tip);
  seen.short = await search("sao MAIZE");
  seen.stale = await search("silent");
  all("#markets th a")[0].click();
  seen.market = await look();
  seen.markets = texts("#markets th a");
  seen.heading = texts("h1")[0];
  seen.injected = all("img").length + Number("injected" in window);
  const result = Object.assign(document.createElement("pre"), { id: "seen", textContent: JSON.stringify(seen) });
  document.body.append(result);
});
