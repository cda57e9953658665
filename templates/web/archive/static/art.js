// Fitting art to the screen's width. It is scaled and not set in smaller type, since a browser
// rounds the widths of small letters and has a least size, and either would shear it.
"use strict";

function fitArt(boxes) {
  // All is measured before anything changes, so that the page is laid out once.
  const sizes = boxes.map((box) => [box.clientWidth, box.firstChild.offsetWidth, box.firstChild.offsetHeight]);
  boxes.forEach((box, index) => {
    const [room, width, height] = sizes[index];
    if (!room) return;
    box.classList.toggle("fitted", width > room);
    box.style.setProperty("--scale", room / width);
    box.style.setProperty("--height", `${Math.ceil((height * room) / width) + 2}px`);
  });
}

const fitAllArt = () => fitArt([...document.querySelectorAll(".art")]);

function showFullSize(box, at) {
  const isFull = box.classList.toggle("full");
  box.scrollLeft = isFull ? at * box.scrollWidth - box.clientWidth / 2 : 0;
}

document.addEventListener("click", ({ target, clientX }) => {
  const box = target.closest(".art.fitted");
  if (!box || target.closest("a") || !getSelection().isCollapsed) return;
  showFullSize(box, (clientX - box.getBoundingClientRect().left) / box.clientWidth);
});
document.addEventListener("keydown", ({ target, key }) => key === "Enter" && target.matches(".art.fitted") && showFullSize(target, 0));

// A phone also resizes as its address bar slides away, which changes no width.
let fittedFor = innerWidth;
addEventListener("resize", () => fittedFor !== (fittedFor = innerWidth) && fitAllArt());
