// Showing what an order would do, and the chance of each row, while the GM types it.
import { ask } from "./forms.js";

let typing;
let asked = 0;

async function foresee() {
  const typed = document.getElementById("dice")?.value.trim();
  const mine = ++asked;
  const { html } = typed ? await ask(`foresee?${new URLSearchParams({ typed })}`) : {};
  const shown = document.getElementById("foreseen");
  if (shown && mine === asked) shown.innerHTML = html?.trim() ?? "";
}

document.addEventListener("input", ({ target }) => {
  if (target.id !== "dice") return;
  clearTimeout(typing);
  typing = setTimeout(foresee, 250);
});
document.addEventListener("click", ({ target }) => {
  if (target.dataset.order === undefined) return;
  const field = document.getElementById("dice");
  field.value = `${target.dataset.order} `;
  field.focus();
  foresee();
});
document.addEventListener("pbp:sent", foresee);
document.addEventListener("pbp:drawn", foresee);
