// Sending forms without leaving the page, and saying how it went.
const toast = document.getElementById("toast");
const dialog = document.getElementById("dialog");
let fading;
// The fields of the form that was sent last, which a confirmation outlasts and a redraw may move.
let filled = [];

export function say(text, { bad = false, stays = bad } = {}) {
  clearTimeout(fading);
  toast.firstElementChild.textContent = text;
  toast.classList.toggle("bad", bad);
  toast.hidden = false;
  if (!stays) fading = setTimeout(() => (toast.hidden = true), 2000);
}

// Never throws: what went wrong is the answer's `problem`.
export async function ask(url, options) {
  try {
    const response = await fetch(url, options);
    const isJson = response.headers.get("Content-Type")?.includes("json");
    return isJson ? await response.json() : { problem: await response.text() };
  } catch {
    return { problem: document.body.dataset.offline };
  }
}

async function send(form, submitter) {
  const body = new FormData(form, submitter);
  if (!dialog.contains(form)) filled = [...form.elements];
  if (["release", "keep"].includes(form.dataset.do)) {
    for (const scrap of document.querySelectorAll("[data-scrap]")) body.set(scrap.id, scrap.value);
  }
  document.dispatchEvent(new CustomEvent("pbp:sending", { detail: body }));
  form.ariaBusy = "true";
  const answer = await ask(form.getAttribute("action"), { method: "POST", body });
  form.ariaBusy = "false";
  dialog.close();
  if (answer.problem) {
    say(answer.problem, { bad: true });
  } else if (answer.go) {
    location.assign(answer.go);
  } else if (answer.confirm || answer.dialog) {
    dialog.innerHTML = answer.confirm ?? answer.dialog;
    dialog.showModal();
  } else {
    for (const field of filled) field.form?.reset();
    say(answer.said || document.body.dataset.done, { stays: Boolean(answer.said) });
  }
  document.dispatchEvent(new CustomEvent("pbp:sent"));
}

document.addEventListener("submit", (event) => {
  if (event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  if (event.target.ariaBusy !== "true") send(event.target, event.submitter);
});
toast.lastElementChild.addEventListener("click", () => (toast.hidden = true));

// The cookie has the token by now, and a screenshot should not.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);
