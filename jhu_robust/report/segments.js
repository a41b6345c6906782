// Lists the segments of the comparison page. Text only ever becomes text nodes, never markup.
"use strict";
const PAGE_SIZE = 50;
const byId = (id) => document.getElementById(id);
const { pair, systems, metrics, groups, words, segments } = JSON.parse(byId("comparison").textContent);
const [sourceLanguage, targetLanguage] = pair.split("-").map((code) => code.replace("_", "-"));
let listed = segments, page = 0, chosenWord = null;

const textOf = (pieces) => pieces.map(([text]) => text).join("");
// Searching ignores case, and the width of letters.
const folded = (text) => text.normalize("NFKC").toLowerCase();
const textsOf = (segment) => [segment.source, ...segment.references, ...segment.translations.map(textOf)];
const searchable = (segment) => (segment.searchable ??= folded(textsOf(segment).join("\n")));

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function choose() {
  const metric = Number(byId("metric").value), sign = metrics[metric].higher_is_better ? 1 : -1;
  const leadOfB = ({ scores }) => sign * (scores[metric][1] - scores[metric][0]);
  const isSame = ({ translations }) => textOf(translations[0]) === textOf(translations[1]);
  const isShown = {
    "": () => true,
    different: (segment) => !isSame(segment),
    same: isSame,
    a: (segment) => leadOfB(segment) < 0,
    b: (segment) => leadOfB(segment) > 0,
  }[byId("outcome").value];
  const rank = {
    line: (segment) => segment.line,
    a: leadOfB,
    b: (segment) => -leadOfB(segment),
    worst: ({ scores }) => Math.max(...scores[metric].map((score) => (score === null ? Number.MAX_VALUE : sign * score))),
    longest: (segment) => -(segment.source || segment.references[0]).length,
  }[byId("order").value];
  const group = byId("group").value, wanted = folded(byId("search").value.trim());
  listed = (chosenWord ? chosenWord.segments.map((place) => segments[place]) : segments)
    .filter((segment) => isShown(segment) && (!group || segment.groups.includes(Number(group))))
    .filter((segment) => !wanted || searchable(segment).includes(wanted))
    .sort((one, other) => rank(one) - rank(other));
  page = 0;
  draw();
}

function drawSegment(segment) {
  const metric = Number(byId("metric").value), { label, decimals } = metrics[metric];
  const row = (title, lang, ...content) => [element("dt", {}, ...title), element("dd", { lang, dir: "auto" }, ...content)];
  const translation = (pieces, side) => row(
    [element("b", { title: systems[side] }, "AB"[side]), ` ${segment.scores[metric][side]?.toFixed(decimals) ?? "–"}`],
    targetLanguage,
    ...pieces.map(([text, mark]) => (mark ? element("mark", { className: mark }, text) : text)),
  );
  const facts = [`Line ${segment.line}`, ...segment.groups.map((place) => groups[place][1]), `scores are ${label}`];
  return element("article", { className: "segment" }, element("small", {}, facts.join(" · ")), element("dl", {},
    ...(segment.source ? row(["source"], sourceLanguage, segment.source) : []),
    ...segment.references.flatMap((text) => row(["reference"], targetLanguage, text)),
    ...segment.translations.flatMap(translation),
  ));
}

function draw() {
  const pages = Math.max(1, Math.ceil(listed.length / PAGE_SIZE));
  byId("segments").replaceChildren(...listed.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map(drawSegment));
  byId("count").textContent = `${listed.length.toLocaleString("en")} of ${segments.length.toLocaleString("en")} segments.`;
  byId("page").textContent = `Page ${page + 1} of ${pages}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page === pages - 1;
  byId("any-word").hidden = !chosenWord;
  byId("any-word").textContent = chosenWord ? `Only “${chosenWord.word}”: show all again` : "";
}

function download() {
  // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
  const cell = (value) => (typeof value !== "string" ? value ?? "" : `"${value.replace(/^(?=\s*[-=+@])/, "'").replaceAll('"', '""')}"`);
  const titles = ["line", "source", "reference", ...systems, ...metrics.flatMap(({ name }) => [`${name} A`, `${name} B`])];
  const rows = listed.map((each) => [each.line, each.source, each.references[0], ...each.translations.map(textOf), ...each.scores.flat()]);
  const file = new Blob([titles, ...rows].map((row) => `${row.map(cell).join(",")}\n`), { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "segments.csv" }).click();
}

function chooseWord(word) {
  chosenWord = word;
  byId("search").value = byId("group").value = byId("outcome").value = "";
  choose();
  byId("controls").scrollIntoView();
}

words.forEach((list, side) => {
  const cells = document.querySelectorAll(`#words-${"ab"[side]} tr:not(:first-child) th`);
  list.forEach((word, n) => cells[n].replaceChildren(element("button", { lang: targetLanguage, onclick: () => chooseWord(word) }, word.word)));
});
for (const [id, step] of [["previous", -1], ["next", 1]]) {
  byId(id).onclick = () => { page += step; draw(); byId("controls").scrollIntoView(); };
}
byId("any-word").onclick = () => chooseWord(null);
byId("export").onclick = download;
byId("controls").oninput = choose;
byId("controls").onsubmit = (event) => event.preventDefault();
// A browser restores the controls after a reload, and only then is the page shown.
window.onpageshow = choose;
