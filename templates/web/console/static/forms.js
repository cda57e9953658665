// Sending forms without leaving the page, and saying how it went.
const toast = document.getElementById("toast");
const dialog = document.getElementById("dialog");
let fading;
// The fields of the form that was sent last, which a confirmation outlasts and a redraw may move.
let filled = [];
let chosenFile;
let settled = () => {};

// No form is sent before what this returns is done.
export function holdFormsFor(work) {
  settled = work;
}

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

// Replaces an element with the one that the page would have if it were loaded now.
export async function refreshPart(id) {
  const response = await fetch(location.pathname).catch(() => null);
  if (!response?.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const [shown, current] = [document, page].map((each) => each.getElementById(id));
  if (shown.innerHTML !== current.innerHTML) shown.replaceWith(current);
}

// Shows a job's progress until it has an answer. Closing the dialog stops it.
async function outcomeOf({ job, dialog: progress }) {
  dialog.innerHTML = progress;
  dialog.showModal();
  for (;;) {
    const wanted = dialog.open;
    const answer = await ask(job, { method: wanted ? "GET" : "POST" });
    if (!wanted) return { stopped: true };
    if (answer.done === undefined) return answer;
    if (answer.total) Object.assign(document.getElementById("progress"), { max: answer.total, value: answer.done });
    await new Promise((resolve) => setTimeout(resolve, 300));
  }
}

async function send(form, submitter) {
  const body = new FormData(form, submitter);
  if (!dialog.contains(form)) [filled, chosenFile] = [[...form.elements], body.get("file")];
  else if (chosenFile) body.set("file", chosenFile);
  if (["release", "keep", "tell"].includes(form.dataset.do)) {
    for (const scrap of document.querySelectorAll("[data-scrap]")) body.set(scrap.id, scrap.value);
  }
  document.dispatchEvent(new CustomEvent("pbp:sending", { detail: body }));
  form.ariaBusy = "true";
  await settled();
  let answer = await ask(submitter?.getAttribute("formaction") ?? form.getAttribute("action"), { method: "POST", body });
  if (answer.job) answer = await outcomeOf(answer);
  form.ariaBusy = "false";
  dialog.close();
  toast.hidden = true;
  if (answer.stopped) return;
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
document.addEventListener("input", () => toast.classList.contains("bad") && (toast.hidden = true));
toast.lastElementChild.addEventListener("click", () => (toast.hidden = true));

// The cookie has the token by now, and a screenshot should not.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);
