// Lists the segments of the comparison page. Text only ever becomes text nodes, never markup.
"use strict";
const PAGE_SIZE = 50;
const CONTROLS = ["search", "group", "outcome", "order", "metric"];
// A letter of a script that puts spaces between its words.
const SPACED = /(?![\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])[\p{L}\p{M}\p{N}]/u;
const byId = (id) => document.getElementById(id);
const { pair, systems, metrics, groups, words, segments } = JSON.parse(byId("comparison").textContent);
const [sourceLanguage, targetLanguage] = pair.split("-").map((code) => code.replace("_", "-"));
const graphemes = new Intl.Segmenter();
let listed = segments, page = 0, chosenWord = null;

const textOf = (pieces) => pieces.map(([text]) => text).join("");
// Searching ignores case, and the width of letters.
const folded = (text) => text.normalize("NFKC").toLowerCase().replaceAll("ς", "σ");
const searched = () => folded(byId("search").value.trim());
const textsOf = (segment) => [segment.source, ...segment.references, ...segment.translations.map(textOf)];
const searchable = (segment) => (segment.searchable ??= folded(textsOf(segment).join("\n")));

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function choose(wantedPage = 0) {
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
  const group = byId("group").value, wanted = searched();
  listed = (chosenWord ? chosenWord.segments.map((place) => segments[place]) : segments)
    .filter((segment) => isShown(segment) && (!group || segment.groups.includes(Number(group))))
    .filter((segment) => !wanted || searchable(segment).includes(wanted))
    .sort((one, other) => rank(one) - rank(other));
  draw(wantedPage);
}

function* placesOf(part, text) {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) yield at;
}

// Says for each position of a text whether it is part of what was searched for, or of the word.
function matches(text, word) {
  const found = Array(text.length).fill(false), wanted = searched();
  if (wanted) {
    // Folding changes lengths, so each folded character remembers where it came from.
    const parts = [...graphemes.segment(text)].map((each) => ({ ...each, folded: folded(each.segment) }));
    const origins = parts.flatMap((part) => Array(part.folded.length).fill(part));
    for (const at of placesOf(wanted, parts.map((part) => part.folded).join(""))) {
      const last = origins[at + wanted.length - 1];
      found.fill(true, origins[at].index, last.index + last.segment.length);
    }
  }
  const isWithinWord = (at) => SPACED.test(text[at - 1] ?? "") && SPACED.test(text[at] ?? "");
  for (const at of word ? placesOf(word, text) : []) {
    if (!isWithinWord(at) && !isWithinWord(at + word.length)) found.fill(true, at, at + word.length);
  }
  return found;
}

function drawText(pieces, word) {
  const whole = textOf(pieces), found = matches(whole, word);
  let start = 0;
  return pieces.flatMap(([text, mark]) => {
    const nodes = [], last = start + text.length;
    for (let end = start + 1; end <= last; end++) {
      if (end < last && found[end] === found[start]) continue;
      const run = whole.slice(start, end);
      nodes.push(found[start] ? element("mark", { className: "found" }, run) : run);
      start = end;
    }
    return mark ? [element("mark", { className: mark }, ...nodes)] : nodes;
  });
}

function drawSegment(segment) {
  const metric = Number(byId("metric").value), { label, decimals } = metrics[metric], word = chosenWord?.word;
  const row = (title, lang, content) => [element("dt", {}, ...title), element("dd", { lang, dir: "auto" }, ...content)];
  const translation = (pieces, side) => row(
    [element("b", {}, systems[side]), ` ${segment.scores[metric][side]?.toFixed(decimals) ?? "–"}`],
    targetLanguage,
    drawText(pieces, word),
  );
  const facts = [`Line ${segment.line}`, ...segment.groups.map((place) => groups[place][1]), `scores are ${label}`];
  return element("article", { className: "segment" }, element("small", {}, facts.join(" · ")), element("dl", {},
    ...(segment.source ? row(["source"], sourceLanguage, drawText([[segment.source]])) : []),
    ...segment.references.flatMap((text) => row(["reference"], targetLanguage, drawText([[text]], word))),
    ...segment.translations.flatMap(translation),
  ));
}

function draw(wantedPage) {
  const pages = Math.max(1, Math.ceil(listed.length / PAGE_SIZE));
  page = Math.max(0, Math.min(wantedPage, pages - 1));
  byId("segments").replaceChildren(...listed.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map(drawSegment));
  byId("count").textContent = `${listed.length.toLocaleString("en")} of ${segments.length.toLocaleString("en")} segments.`;
  byId("page").textContent = `Page ${page + 1} of ${pages}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page === pages - 1;
  byId("any-word").hidden = !chosenWord;
  byId("any-word").textContent = chosenWord ? `Only “${chosenWord.word}”: show any word` : "";
  remember();
}

// The address holds what is shown, so a reload keeps it, and it can be passed on.
function remember() {
  const state = CONTROLS.map((id) => [id, byId(id).value]).filter(([id, value]) => value !== usual[id]);
  if (chosenWord) state.push(["word", chosenWord.word]);
  if (page) state.push(["page", page + 1]);
  if (state.length || location.hash) history.replaceState(null, "", `#${new URLSearchParams(state)}`);
}

function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const id of CONTROLS) {
    byId(id).value = state.get(id) ?? usual[id];
    if (byId(id).selectedIndex === -1) byId(id).value = usual[id];
  }
  chosenWord = words.flat().find(({ word }) => word === state.get("word"));
  choose((parseInt(state.get("page")) || 1) - 1);
}

const kinds = [...new Set(groups.map(([kind]) => kind))];
const partsOf = (segment, kind) => segment.groups.map((place) => groups[place]).filter(([own]) => own === kind).map(([, name]) => name);
const bySystem = (values) => Object.fromEntries(systems.map((name, side) => [name, values[side]]));

function asCsv() {
  // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
  const cell = (value) => (typeof value !== "string" ? value ?? "" : `"${value.replace(/^(?=\s*[-=+@])/, "'").replaceAll('"', '""')}"`);
  const most = segments.reduce((count, each) => Math.max(count, each.references.length), 1);
  const references = Array.from({ length: most }, (_, n) => (n ? `reference ${n + 1}` : "reference"));
  const titles = ["line", ...kinds, "source", ...references, ...systems, ...metrics.flatMap(({ name }) => systems.map((system) => `${name} ${system}`))];
  const rows = listed.map((each) => [
    each.line,
    ...kinds.map((kind) => partsOf(each, kind).join(", ")),
    each.source,
    ...references.map((_, n) => each.references[n]),
    ...each.translations.map(textOf),
    ...each.scores.flat(),
  ]);
  // Without the byte order mark, Excel does not read the file as UTF-8.
  return ["\ufeff", ...[titles, ...rows].map((row) => `${row.map(cell).join(",")}\n`)];
}

const asJsonLines = () => listed.map((each) => `${JSON.stringify({
  line: each.line,
  ...Object.fromEntries(kinds.map((kind) => [kind, kind === "noise" ? partsOf(each, kind) : partsOf(each, kind)[0] ?? null])),
  source: each.source,
  references: each.references,
  translations: bySystem(each.translations.map(textOf)),
  scores: Object.fromEntries(metrics.map(({ name }, n) => [name, bySystem(each.scores[n])])),
})}\n`);

function download(name, type, lines) {
  element("a", { href: URL.createObjectURL(new Blob(lines, { type })), download: name }).click();
}

function chooseWord(word) {
  chosenWord = word;
  choose();
  byId("controls").scrollIntoView();
}

const usual = Object.fromEntries(CONTROLS.map((id) => [id, byId(id).value]));
words.forEach((list, side) => {
  const cells = document.querySelectorAll(`#words-${"ab"[side]} tr:not(:first-child) th`);
  list.forEach((word, n) => cells[n].replaceChildren(element("button", { lang: targetLanguage, onclick: () => chooseWord(word) }, word.word)));
});
for (const [id, step] of [["previous", -1], ["next", 1]]) {
  byId(id).onclick = () => { draw(page + step); byId("controls").scrollIntoView(); };
}
// Following the link would replace what the address holds.
byId("to-segments").onclick = (event) => { event.preventDefault(); byId("every-segment").scrollIntoView(); };
byId("any-word").onclick = () => chooseWord(null);
byId("export").onclick = () => download("segments.csv", "text/csv", asCsv());
byId("export-exact").onclick = () => download("segments.jsonl", "application/jsonl", asJsonLines());
byId("controls").oninput = () => choose();
byId("controls").onsubmit = (event) => event.preventDefault();
window.onhashchange = restore;
restore();
