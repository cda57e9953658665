// A campaign's file: each field is saved and checked as it is typed.
import { ask, holdFormsFor, say } from "./forms.js";

const editor = document.getElementById("editor");
const fields = document.getElementById("fields");
const abandoning = document.getElementById("abandoning");
const waiting = new Set();
let queue = Promise.resolve();
let typing;

function showWrong(text, input) {
  document.getElementById("wrong")?.remove();
  for (const marked of fields.querySelectorAll("[aria-invalid]")) marked.ariaInvalid = null;
  if (!text || !input) return;
  const note = Object.assign(document.createElement("p"), { id: "wrong", className: "wide lines", textContent: text });
  input.ariaInvalid = "true";
  input.closest(".field, .row, label").append(note);
}

function redraw(html, focused) {
  const open = [...fields.querySelectorAll("details[open]")].map((fold) => fold.id);
  fields.innerHTML = html;
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  document.getElementById(focused)?.focus();
}

async function send(what, source, typed = "") {
  const { at, version } = editor.dataset;
  const body = new URLSearchParams({ do: what, path: source.dataset.path, typed, at, version });
  const answer = await ask("file", { method: "POST", body });
  if (answer.go) return location.assign(answer.go);
  if (answer.problem) return what === "rename" ? showWrong(answer.problem, source) : say(answer.problem, { bad: true });
  editor.dataset.version = answer.version;
  if (answer.said) say(answer.said, { stays: true });
  document.getElementById("verdict").innerHTML = answer.verdict;
  abandoning.hidden = !answer.wrong;
  // Text is left alone while it is typed, but another choice may bring other fields.
  const isTyped = source.matches("input, textarea") || waiting.size;
  if (!isTyped) redraw(answer.fields, document.activeElement.id);
  if (what === "add") [...document.getElementById(`field-${source.dataset.path.replaceAll("/", "-")}`).querySelectorAll(".key")].at(-1)?.focus();
  const wrong = fields.querySelector(`:is(input, textarea, select)[data-path="${answer.wrong_at}"]`);
  showWrong(isTyped && wrong?.dataset.path === source.dataset.path && answer.wrong, source);
}

const inTurn = (work) => (queue = queue.then(work).catch(console.error));

function flush() {
  clearTimeout(typing);
  for (const input of waiting) {
    const typed = input.type === "checkbox" ? (input.checked ? "on" : "") : input.value;
    inTurn(() => send("rename" in input.dataset ? "rename" : "set", input, typed));
  }
  waiting.clear();
  return queue;
}

fields.addEventListener("input", ({ target }) => {
  if (!target.dataset.path) return;
  waiting.add(target);
  clearTimeout(typing);
  typing = setTimeout(flush, target.matches("select, [type=checkbox]") ? 0 : 400);
});
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-edit]");
  const link = event.target.closest("a[href]:not([target])");
  if (button?.dataset.edit === "remove" && !confirm(`${button.ariaLabel}\n${editor.dataset.removeSure}`)) return;
  if (button) {
    flush();
    inTurn(() => send(button.dataset.edit, button, document.getElementById("pasted")?.value));
  } else if (link && !(event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    await flush();
    location.assign(link.href);
  }
});
holdFormsFor(flush);
addEventListener("beforeunload", (event) => waiting.size && flush() && event.preventDefault());
