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
  for (let tries = 0; tries < 100 && !all(".chart svg").length; tries++) await new Promise((go) => setTimeout(go, 20));
  const drawn = (mark) => all(`.chart .role-mark.mark-${mark} > *`).length;
  return {
    rows: texts(".series"),
    title: texts(".detail h3")[0],
    remarks: texts(".detail .aside").join(" "),
    labels: texts(".chart .role-mark text"),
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

addEventListener("load", async () => {
  seen.first = await look();
  seen.short = await search("sao MAIZE");
  seen.stale = await search("silent");
  all("#markets a")[0].click();
  seen.market = await look();
  seen.markets = texts("#markets a");
  seen.heading = texts("h1")[0];
  seen.injected = all("img").length + Number("injected" in window);
  const result = Object.assign(document.createElement("pre"), { id: "seen", textContent: JSON.stringify(seen) });
  document.body.append(result);
});
