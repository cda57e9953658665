// A campaign's screen: keeping it current, saving what is typed, and calling the GM.
import { copy } from "./copying.js";
import { ask, say } from "./forms.js";
import { redraw, showLatestPosts } from "./panels.js";

const title = document.title;
const scraps = [...document.querySelectorAll("[data-scrap]")];
const offline = document.getElementById("offline");
let version = "";
let notified;
let typing;
// Requests go one at a time, so that an old answer never overwrites newer text.
let queue = Promise.resolve();
const inTurn = (work) => (queue = queue.then(work).catch(console.error));
const saved = new Map(scraps.map((scrap) => [scrap, scrap.defaultValue]));
const unsaved = () => scraps.filter((scrap) => scrap.value !== saved.get(scrap));

async function save(keepalive = false) {
  const texts = unsaved().map((scrap) => [scrap, scrap.value]);
  if (!texts.length) return;
  const body = new URLSearchParams(texts.map(([scrap, text]) => [scrap.id, text]));
  const { problem } = await ask("write", { method: "POST", body, keepalive });
  if (problem) say(problem, { bad: true });
  else for (const [scrap, text] of texts) saved.set(scrap, text);
}

async function refresh() {
  const query = new URLSearchParams(location.search);
  query.set("version", version);
  const screen = await ask(`live?${query}`);
  offline.hidden = !screen.problem;
  offline.textContent = screen.problem ?? "";
  if (!screen.panels) return;
  const whole = Object.entries(screen.panels).map(([name, html]) => redraw(name, html));
  if (whole.every(Boolean)) version = screen.version;
  for (const scrap of scraps.filter((each) => !unsaved().includes(each))) {
    if (scrap.value !== screen.scraps[scrap.id]) scrap.value = screen.scraps[scrap.id];
    saved.set(scrap, scrap.value);
  }
  document.dispatchEvent(new CustomEvent("pbp:drawn"));
  call(screen);
  countDown();
}

function call({ need, need_id }) {
  document.title = need ? `● ${need} · ${title}` : title;
  if (need && need_id !== notified && !document.hasFocus() && window.Notification?.permission === "granted") {
    new Notification(title, { body: need, tag: location.pathname, renotify: true }).onclick = () => window.focus();
  }
  notified = need_id;
}

function countDown() {
  for (const clock of document.querySelectorAll(".countdown")) {
    const left = Math.max(0, Math.round((new Date(clock.dateTime) - Date.now()) / 1000));
    const [hours, ...rest] = [Math.floor(left / 3600), Math.floor(left / 60) % 60, left % 60];
    clock.textContent = (hours ? `${hours}:` : "") + rest.map((n) => String(n).padStart(2, "0")).join(":");
    if (!left) clock.closest("[data-ends]")?.remove();
  }
}

document.addEventListener("input", (event) => {
  if (!scraps.includes(event.target)) return;
  clearTimeout(typing);
  typing = setTimeout(() => inTurn(() => save().then(refresh)), 200);
});
// A form that takes the text along saves it, and may then clear it.
document.addEventListener("pbp:sending", ({ detail }) => {
  for (const scrap of scraps) if (detail.has(scrap.id)) saved.set(scrap, scrap.value);
});
document.addEventListener("pbp:sent", () => inTurn(refresh));
addEventListener("pagehide", () => save(true));
addEventListener("beforeunload", (event) => {
  if (!offline.hidden && unsaved().length) event.preventDefault();
});

// The GM may just have pasted a draft. pbp itself keeps these reads some seconds apart.
const readNow = () => ask("read", { method: "POST" });
addEventListener("focus", readNow);

document.addEventListener("click", async ({ target }) => {
  if (target.id === "read-now") readNow();
  if (target.dataset.copy === undefined) return;
  await inTurn(() => unsaved().length && save().then(refresh));
  const { dataset } = document.getElementById(target.id) ?? target;
  await copy(dataset);
  if (!dataset.serial) return;
  const body = new URLSearchParams({ do: "copied", serial: dataset.serial });
  inTurn(() => ask("do", { method: "POST", body }).then(refresh));
});

const notify = document.getElementById("notify");
notify.hidden = window.Notification?.permission !== "default";
notify.addEventListener("click", async () => {
  await Notification.requestPermission();
  notify.hidden = true;
});

async function keepCurrent() {
  await inTurn(() => (offline.hidden ? save() : Promise.resolve()).then(refresh));
  countDown();
  setTimeout(keepCurrent, 1000);
}
showLatestPosts();
document.fonts.ready.then(showLatestPosts);
keepCurrent();
