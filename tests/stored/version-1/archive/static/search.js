// Each thread's words are a script of their own, loaded in turn and not kept.
"use strict";

const MOST = 300;
const fold = (text) => text.normalize("NFKC").toLowerCase();
const query = new URLSearchParams(location.search).get("q") ?? "";
const words = fold(query).split(/\s+/).filter(Boolean);
const titles = [...document.getElementById("threads").children].map((item) => item.textContent);
const results = document.getElementById("results");
const count = document.getElementById("count");
const stem = (part) => String(part).padStart(3, "0");
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function excerpt(text) {
  const plain = text.normalize("NFKC");
  const at = plain.toLowerCase().indexOf(words[0]);
  const end = at + words[0].length;
  const line = make("p");
  line.append(
    (at > 40 ? "…" : "") + plain.slice(Math.max(at - 40, 0), at),
    make("mark", { textContent: plain.slice(at, end) }),
    plain.slice(end, end + 80) + (plain.length > end + 80 ? "…" : ""),
  );
  return line;
}

function load(part) {
  const full = results.children.length >= MOST;
  if (full || part > titles.length) {
    count.textContent = count.dataset[full ? "more" : "found"].replace("%d", results.children.length);
  } else {
    const next = ({ target }) => (target.remove(), load(part + 1));
    document.head.append(make("script", { src: `search/${stem(part)}.js`, charset: "utf-8", onload: next, onerror: next }));
  }
}

window.pbp = {
  found(part, posts) {
    for (const [number, text] of posts) {
      const folded = fold(text);
      if (results.children.length >= MOST || !words.every((word) => folded.includes(word))) continue;
      const link = make("a", { href: `${stem(part)}.html#p${number}`, textContent: `${titles[part - 1]} >>${number}` });
      results.appendChild(make("li")).appendChild(make("div")).append(link, excerpt(text));
    }
  },
};
document.querySelector("[name=q]").value = query;
if (words.length) load(1);
