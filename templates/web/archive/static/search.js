// Each thread's words are a script of their own, loaded in turn and not kept.
"use strict";

const PER_PAGE = 50;
const SHORTEST_SIGNATURE = 4; // a shorter word would be found in IDs and trips by chance
const fold = (text) => text.normalize("NFKC").toLowerCase().replaceAll("〜", "~").replace(/\s+/g, "");
const asked = new URLSearchParams(location.search);
const query = asked.get("q") ?? "";
const pageNumber = Math.max(parseInt(asked.get("page")) || 1, 1);
// Whoever looks for a line of dialogue may put brackets round it that the post lacks.
const words = query.split(/\s+/).map(fold).filter(Boolean).map((word) => word.replace(/^[「」『』]+|[「」『』]+$/g, "") || word);
const threads = [...document.getElementById("threads").children];
const results = document.getElementById("results");
const count = document.getElementById("count");
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
let thread;
let total = 0;

// Folding changes a text's length, so the match is found by folding ever longer beginnings.
function excerpt(plain) {
  const start = Math.max(fold(plain).indexOf(words[0]), 0);
  const reaching = (length) => {
    let [low, high] = [0, plain.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (fold(plain.slice(0, middle)).length >= length) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  const [at, end] = [reaching(start + 1) - 1, reaching(start + words[0].length)];
  const found = plain.slice(at, end);
  const line = make("p");
  line.append(
    (at > 40 ? "…" : "") + plain.slice(Math.max(at - 40, 0), at),
    make("mark", { textContent: found }),
    plain.slice(end, end + 80) + (plain.length > end + 80 ? "…" : ""),
  );
  return line;
}

function finish() {
  count.textContent = count.dataset.found.replace("%d", total);
  const last = Math.ceil(total / PER_PAGE);
  document.getElementById("pages").hidden = last < 2;
  document.getElementById("page").textContent = `${pageNumber} / ${last}`;
  for (const [rel, page] of [["prev", pageNumber - 1], ["next", pageNumber + 1]]) {
    const href = `?${new URLSearchParams({ q: query, page })}`;
    Object.assign(document.querySelector(`[rel=${rel}]`), { href, hidden: page < 1 || page > last });
  }
}

function load(index) {
  if (!(thread = threads[index])) return finish();
  const next = ({ target }) => (target.remove(), load(index + 1));
  document.head.append(make("script", { src: `search/${thread.dataset.stem}.js`, charset: "utf-8", onload: next, onerror: next }));
}

window.pbp = {
  found(_, posts) {
    for (const [number, text, signature] of posts) {
      const [folded, signed] = [fold(text), fold(signature)];
      if (!words.every((word) => folded.includes(word) || (word.length >= SHORTEST_SIGNATURE && signed.includes(word)))) continue;
      if (Math.ceil(++total / PER_PAGE) !== pageNumber) continue;
      const link = make("a", { href: `${thread.dataset.stem}.html#p${number}`, textContent: `${thread.textContent} >>${number}` });
      const shown = folded.includes(words[0]) ? text : `${signature} ${text}`;
      results.appendChild(make("li")).appendChild(make("div")).append(link, excerpt(shown));
    }
  },
};
document.querySelector("[name=q]").value = query;
if (words.length) load(0);
else document.querySelector("[name=q]").focus();
