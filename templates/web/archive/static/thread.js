// Pop-ups for anchors and IDs. Each of the site's scripts is a classic one, as a page that is
// opened from a folder may load no module.
"use strict";

const popUps = [];
let leaving;

function closeFrom(depth) {
  for (const popUp of popUps.splice(depth)) popUp.remove();
}

const depthOf = (element) => popUps.indexOf(element.closest(".pop-up")) + 1;

function postsFor(link) {
  if (link.matches(".anchor")) {
    const found = (link.dataset.posts ?? link.hash.slice(1)).split(" ").map((id) => document.getElementById(id));
    return found.map((post) => post.content?.firstElementChild ?? post); // a template has another thread's
  }
  const { id } = link.closest(".post").dataset;
  return [...document.querySelectorAll(".posts > .post")].filter((post) => post.dataset.id === id).slice(0, 50);
}

function open(link) {
  const depth = depthOf(link);
  clearTimeout(leaving);
  if (popUps[depth]?.link === link) return;
  closeFrom(depth);
  const popUp = Object.assign(document.createElement("div"), { className: "pop-up", role: "tooltip", link });
  for (const post of postsFor(link)) popUp.appendChild(post.cloneNode(true)).removeAttribute("id");
  popUps.push(document.body.appendChild(popUp));
  fitArt([...popUp.querySelectorAll(".art")]);
  const from = link.getBoundingClientRect();
  const below = from.bottom + popUp.offsetHeight < innerHeight || from.top < popUp.offsetHeight;
  const left = Math.min(from.left, document.documentElement.clientWidth - popUp.offsetWidth - 8);
  popUp.style.left = `${scrollX + Math.max(left, 8)}px`;
  popUp.style.top = `${scrollY + (below ? from.bottom + 2 : from.top - popUp.offsetHeight - 2)}px`;
}

function point({ target, pointerType }) {
  if (pointerType === "touch") return;
  const link = target.closest("a.anchor, a.id");
  clearTimeout(leaving);
  if (link) open(link);
  else leaving = setTimeout(closeFrom, 200, depthOf(target));
}
document.addEventListener("pointerover", point);
document.addEventListener("focusin", (event) => event.target.matches(":focus-visible") && point(event));
document.addEventListener("keydown", ({ key }) => key === "Escape" && closeFrom(0));
// A finger cannot hover, so its first tap pops the post up and its second goes there.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a.anchor, a.id");
  if (link && popUps[depthOf(link)]?.link !== link) {
    event.preventDefault();
    open(link);
  } else {
    closeFrom(link ? 0 : depthOf(event.target));
  }
});
