// Copying a draft. Its body is the text, and the whole post rides along for the bookmarklet.
import { fill } from "./bookmarklet.js";
import { say } from "./forms.js";

export async function copy({ copy: text, post }) {
  const kinds = { "text/plain": text };
  if (post) {
    const carrier = document.createElement("pre");
    carrier.textContent = text;
    carrier.dataset.pbp = JSON.stringify({ ...JSON.parse(post), body: text });
    kinds["text/html"] = carrier.outerHTML;
  }
  const blobs = Object.entries(kinds).map(([type, content]) => [type, new Blob([content], { type })]);
  await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
  say(document.body.dataset.copied);
}

const link = document.getElementById("bookmarklet");
if (link) {
  link.href = `javascript:${encodeURIComponent(`(${fill})(${JSON.stringify({ ...link.dataset })})`)}`;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    say(link.dataset.drag, { stays: true });
  });
}
