// The bookmarklet. It runs on a board's page, so it can use nothing from outside this function.
// It reads only the clipboard, and never submits.
export function fill(words) {
  const tell = (text) => {
    const note = document.createElement("div");
    note.textContent = text;
    note.setAttribute("role", "status");
    Object.assign(note.style, { position: "fixed", top: "8px", left: "8px", zIndex: 99999, padding: "10px 16px", background: "#222", color: "#fff", font: "15px sans-serif" });
    document.body.append(note);
    setTimeout(() => note.remove(), 5000);
  };
  const draftIn = (html) => {
    const copied = new DOMParser().parseFromString(html, "text/html").querySelector("[data-pbp]");
    return copied && JSON.parse(copied.dataset.pbp);
  };
  const field = (body, names) => {
    const inputs = [...(body.form ?? document).querySelectorAll("input:not([type=hidden], [type=checkbox])")];
    return inputs.find((input) => names.includes(input.name.toLowerCase()));
  };
  const put = (input, text) => {
    /* A page that React draws hears only of what the browser's own setter has done. */
    if (input) Object.getOwnPropertyDescriptor(Object.getPrototypeOf(input), "value").set.call(input, text);
    input?.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const bodyFor = (draft) => {
    const boxes = [...document.querySelectorAll("textarea")].filter((box) => box.offsetParent);
    const apt = boxes.filter((box) => !field(box, ["subject", "title"]) === !draft?.title);
    return boxes.includes(document.activeElement) ? document.activeElement : apt.length === 1 ? apt[0] : null;
  };
  const fillIn = (body, draft) => {
    put(field(body, ["from", "name", "username"]), draft.name);
    if (draft.mail) put(field(body, ["mail", "email"]), draft.mail);
    if (draft.title) put(field(body, ["subject", "title"]), draft.title);
    put(body, draft.body);
    body.focus();
    tell(words.filled);
  };
  /* A page without HTTPS may see the clipboard only as it is pasted. */
  const waitForAPaste = () => {
    bodyFor()?.focus();
    tell(words.paste);
    document.addEventListener("paste", (event) => {
      const draft = draftIn(event.clipboardData.getData("text/html"));
      if (!draft || !event.target.matches("textarea")) return tell(draft ? words.paste : words.noDraft);
      event.preventDefault();
      fillIn(event.target, draft);
    }, { once: true, capture: true });
  };
  (async () => {
    const [item] = await navigator.clipboard.read();
    const draft = item.types.includes("text/html") && draftIn(await (await item.getType("text/html")).text());
    if (!draft) tell(words.noDraft);
    else if (bodyFor(draft)) fillIn(bodyFor(draft), draft);
    else waitForAPaste();
  })().catch(waitForAPaste);
}
