// Keeps the thread current. Posting is the plain form's job, since only a browser's own form
// encodes Shift_JIS; all that is kept across its page load is the name.
const posts = document.getElementById("posts");
const form = document.getElementById("reply");
const problem = document.getElementById("problem");

async function refresh() {
  const last = posts.lastElementChild?.dataset.id ?? 0;
  try {
    const reply = await fetch(`${location.pathname}?after=${last}`);
    if (!reply.ok) throw new Error(reply.statusText);
    const html = new TextDecoder("shift_jis").decode(await reply.arrayBuffer());
    const following = innerHeight + scrollY >= document.body.scrollHeight - 80;
    posts.insertAdjacentHTML("beforeend", html.trim());
    if (following && html.trim()) scrollTo(0, document.body.scrollHeight);
    problem.textContent = "";
  } catch {
    problem.textContent = form.dataset.offline;
  }
  setTimeout(refresh, 1000);
}

form.FROM.value ||= sessionStorage.getItem("name") ?? "";
form.addEventListener("submit", () => sessionStorage.setItem("name", form.FROM.value));
form.MESSAGE.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
if (location.hash) form.MESSAGE.focus({ preventScroll: true });
else document.fonts.ready.then(() => scrollTo(0, document.body.scrollHeight));
refresh();
