// The word search, over what search.py packed. Users' text reaches the page only as text nodes.

const PAGE = 9;
const [query, found, results, more] = ["query", "found", "results", "more"].map((id) => document.getElementById(id));
const data = JSON.parse(document.getElementById("lexicon").textContent);

const packed = Uint8Array.from(atob(document.getElementById("packed").textContent), (character) => character.charCodeAt(0));
const inflated = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
const blocks = new DataView(await new Response(inflated).arrayBuffer());
const cell = ({ start, bytes, width }, row, at = 0) => blocks[`getUint${8 * bytes}`](start + bytes * (row * width + at), true);
const terms = new TextDecoder("utf-8", { ignoreBOM: true }).decode(blocks.buffer.slice(data.terms.start)).split("\x1f", data.entries);

// Case and accents are ignored.
const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replaceAll("ς", "σ");
const keys = terms.map(fold);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function answersAt(row) {
  return data.questions.map(({ name, options, outcome, votes }) => ({
    name,
    options,
    outcome: cell(outcome, row),
    votes: options.map((_, option) => cell(votes, row, option)),
  }));
}

function gradedTable(answers, raters) {
  const headings = ["votes", ...answers[0].options].map((text) => element("th", { scope: "col" }, text));
  const rows = answers.map(({ name, outcome, votes }) =>
    element(
      "tr",
      { className: outcome ? "associated" : "" },
      element("th", { scope: "row" }, name.replaceAll("_", " "), outcome ? " ✓" : ""),
      ...votes.map((count, level) =>
        element("td", { className: "heat", style: `--fill:${level ? count / raters : 0}` }, count || "·"),
      ),
    ),
  );
  return element("table", {}, element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}, ...rows));
}

function colourVotes({ options, outcome, votes }) {
  const chosen = [...options.keys()].filter((at) => votes[at] || at === outcome).sort((a, b) => votes[b] - votes[a]);
  const swatch = (at) => element("i", { className: `chip ${options[at]}` });
  const vote = (at) => element(at === outcome ? "b" : "span", { className: "vote" }, swatch(at), `${options[at]} ${votes[at]}`);
  return element("p", {}, ...chosen.flatMap((at) => [vote(at), " "]));
}

function card(row) {
  const [term, raters] = [terms[row], cell(data.raters, row)];
  const [sense, pos] = [data.senses, data.pos].map(({ names, codes }) => names[cell(codes, row)]);
  const written = (text) => element("bdi", { lang: results.dataset.language }, text);
  const about = [...(sense ? ["sense: ", written(sense), " · "] : []), pos && `${pos} · `, `${raters} raters`];
  const made = element("div", { className: "entry" }, element("h3", {}, written(term)), element("p", { className: "note" }, ...about));
  const answers = answersAt(row);
  const graded = answers.filter(({ name }) => name !== "is_emotion" && name !== "colour");
  if (graded.length) made.append(gradedTable(graded, raters));
  for (const answer of answers) {
    const verdict = `Names an emotion: ${answer.options[answer.outcome]} (${answer.votes[1]} of ${raters} said yes)`;
    if (answer.name === "is_emotion") made.append(element("p", {}, verdict));
    if (answer.name === "colour") made.append(colourVotes(answer));
  }
  for (const override of data.overrides.filter((each) => each.term === term && each.sense === sense)) {
    made.append(element("p", {}, element("b", {}, `Override: ${override.change}. `), override.reason));
  }
  return made;
}

// The word itself, then words that start with it, then those that hold it.
function matches(text) {
  const ranks = [[], [], []];
  keys.forEach((key, row) => {
    const at = key.indexOf(text);
    if (at >= 0) ranks[key === text ? 0 : at === 0 ? 1 : 2].push(row);
  });
  return ranks;
}

let rows = [];

function showMore(count) {
  const shown = results.childElementCount;
  results.append(...rows.slice(shown, shown + count).map(card));
  more.hidden = results.childElementCount === rows.length;
}

function search() {
  const text = fold(query.value.trim().replace(/\s+/g, " "));
  const ranks = text ? matches(text) : [[]];
  rows = [].concat(...ranks);
  const count = (size) => `${size.toLocaleString("en")} ${size === 1 ? "entry" : "entries"}`;
  found.textContent = text ? `${count(rows.length)} found.${rows.length ? " A tick marks an association." : ""}` : `${count(keys.length)} to search.`;
  results.replaceChildren();
  showMore(Math.max(PAGE, ranks[0].length));
}

query.addEventListener("input", search);
more.addEventListener("click", () => showMore(PAGE));
search();
