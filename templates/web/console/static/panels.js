// Replacing a panel without taking away what the GM has opened, typed, focused or scrolled to.
const drawn = new Map();
let composing = false;
document.addEventListener("compositionstart", () => (composing = true));
document.addEventListener("compositionend", () => (composing = false));

function isChanged(field) {
  if (field.type === "file") return field.files.length > 0;
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((o) => o.defaultSelected));
  return field.value !== field.defaultValue;
}

// False if it has to wait, because an input method is at work in it.
export function redraw(name, html) {
  const panel = document.querySelector(`[data-panel="${name}"]`);
  if (drawn.get(name) === html) return true;
  const focused = panel.contains(document.activeElement) ? document.activeElement : null;
  if (composing && focused) return false;

  const folds = [...panel.querySelectorAll("details[id]")].map((fold) => [fold.id, fold.open]);
  const typed = [...panel.querySelectorAll(":is(input, textarea, select)[id]")].filter(isChanged);
  const posts = panel.querySelector("#posts");
  const following = !posts || posts.scrollHeight - posts.scrollTop - posts.clientHeight < 60;
  const top = posts?.scrollTop;

  panel.innerHTML = html.trim();
  drawn.set(name, html);
  for (const [id, open] of folds) document.getElementById(id)?.toggleAttribute("open", open);
  for (const field of typed) document.getElementById(field.id)?.replaceWith(field);
  panel.querySelector("#posts")?.scrollTo(0, following ? 1e9 : top);
  const summary = focused?.matches("summary") && document.getElementById(focused.parentElement.id)?.firstElementChild;
  if (focused) (summary || document.getElementById(focused.id) || panel).focus({ preventScroll: true });
  return true;
}

export function showLatestPosts() {
  if (!location.hash) document.getElementById("posts")?.scrollTo(0, 1e9);
}
