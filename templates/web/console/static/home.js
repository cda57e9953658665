// Keeps the list of campaigns current.
setInterval(async () => {
  const response = await fetch("/").catch(() => null);
  if (!response?.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const [shown, current] = [document, page].map((each) => each.getElementById("campaigns"));
  if (shown.innerHTML !== current.innerHTML && !shown.contains(document.activeElement)) shown.replaceWith(current);
}, 3000);
