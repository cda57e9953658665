// The reader's place: kept when the view is switched, and remembered for the next visit.
"use strict";

// Some browsers give a folder no storage, and the site works without it.
function stored(key, value) {
  try {
    return value === undefined ? localStorage.getItem(key) : localStorage.setItem(key, value);
  } catch {
    return null;
  }
}

const PLACE = `pbp-place ${new URL(".", location).pathname}`;
const pageName = location.pathname.split("/").pop().replace(/(\.html)?$/, ".html");
const posts = [...document.querySelectorAll(".posts > .post[id]")];
const isShown = (post) => post.offsetParent !== null;

function postAtTheTop() {
  const below = document.querySelector(".top").getBoundingClientRect().bottom;
  return posts.find((post) => isShown(post) && post.getBoundingClientRect().bottom > below + 20);
}

function offerToResume() {
  const place = stored(PLACE);
  const offer = document.getElementById("resume");
  if (!/^\d+\.html#p\d+$/.test(place) || (posts.length && (location.hash || !place.startsWith(pageName)))) return;
  (offer.firstElementChild ?? offer).href = place;
  offer.hidden = false;
}

function keepPlaceInSwitching() {
  let place;
  // The switch takes effect as it is pressed, so the place is noted just before.
  const note = () => {
    const post = postAtTheTop();
    place = post && scrollY > 0 ? { post, top: post.getBoundingClientRect().top } : null;
  };
  for (const event of ["pointerdown", "keydown"]) document.querySelector(".switch").addEventListener(event, note);
  document.addEventListener("change", ({ target }) => {
    stored("pbp-view", target.id);
    fitAllArt();
    if (!place) return;
    const post = posts.slice(posts.indexOf(place.post)).find(isShown) ?? posts.findLast(isShown);
    const top = post === place.post ? place.top : document.querySelector(".top").offsetHeight;
    scrollBy(0, post.getBoundingClientRect().top - top);
  });
}

function rememberPlace() {
  let resting;
  addEventListener("scroll", () => {
    clearTimeout(resting);
    resting = setTimeout(() => {
      const post = postAtTheTop();
      if (post && post !== posts[0]) stored(PLACE, `${pageName}#${post.id}`);
    }, 300);
  });
}

offerToResume();
if (posts.length) {
  const view = document.getElementById(stored("pbp-view"));
  if (view) view.checked = true;
  const arrive = () => {
    fitAllArt();
    document.querySelector(":target")?.scrollIntoView();
  };
  const isAReturn = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  const settle = isAReturn ? fitAllArt : arrive;
  settle();
  if (document.fonts.status === "loading") document.fonts.ready.then(settle);
  addEventListener("hashchange", arrive);
  keepPlaceInSwitching();
  rememberPlace();
}
