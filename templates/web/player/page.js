// Drawing the page, and acting on what is pasted or tapped. Names are only ever put in as text.
const part = (id) => document.getElementById(id);
let table = null;
let plan = blankPlan();

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

function tell(key, { bad = false, values = [] } = {}) {
  Object.assign(part("notice"), { hidden: !key, textContent: key ? word(key, ...values) : "", className: bad ? "notice bad" : "notice" });
}

function offer({ text = "", remark = "", problem, isIncomplete }) {
  part("bar").hidden = !(text || problem);
  part("order").value = text;
  Object.assign(part("copy"), { disabled: !text, textContent: word("page.copy") });
  Object.assign(part("sum"), { textContent: problem ?? remark, className: problem && !isIncomplete ? "short" : "faint" });
}

function toggle(id, isOn, change, properties, ...children) {
  const onclick = () => (change(), draw(), part(id)?.focus({ preventScroll: true }));
  return make("button", { id, onclick, ariaPressed: String(Boolean(isOn)), ...properties }, ...children);
}

// Each option is a value for that key of the plan, a label, and perhaps a note.
function choice(heading, key, options) {
  const buttons = options.map(([value, label, note]) =>
    toggle(`${key}-${value ?? "none"}`, plan[key] === value, () => (plan[key] = value), {}, label, note && make("small", {}, note)));
  return [make("h3", {}, word(heading)), make("div", { className: "choices" }, buttons)];
}

function cardFace(card, cost = card.cost, times = 0) {
  const figures = [!isAbility(card) && word("page.power", powerOf(card)), word("page.cost", cost)];
  return [
    make("b", {}, card.name + (times > 1 ? ` ×${times}` : ""), card.code && make("code", {}, card.code)),
    make("small", { className: "figures" }, [...figures, card.tags].map((each) => each && make("span", {}, each))),
    card.text && make("small", { className: "faint" }, card.text),
  ];
}

const shownCard = (card) => make("div", { className: `card ${card.attributes[0] ?? ""}` }, cardFace(card));

function hindranceTo(card) {
  const [bar, needed, mana] = [barTo(table, card), manaNeeded(table, card), manaAtHand(table, plan)];
  const withSeals = Math.min(mana + (table.me.seals - plan.mana - plan.power) * facts.sealMana, facts.mostMana);
  if (bar) return word(bar);
  const isHeld = isAbility(card) && plan.cards.includes(card);
  return needed > mana && !isHeld && word(needed > withSeals ? "page.too_dear" : "page.too_dear_but_seal", needed);
}

function ownCard(card) {
  const times = plan.cards.filter((each) => each === card).length;
  const isActing = table.phase === "action" && table.me.status;
  const isFree = isActing && isDown(table, plan) && !isAbility(card);
  const hindrance = (card.away || !isFree) && hindranceTo(card);
  const face = [...cardFace(card, costOf(table, card), times), hindrance && make("em", {}, hindrance)];
  const className = `card ${card.attributes[0] ?? ""}`;
  if (!isActing) return make("div", { className }, face);
  const tap = () => (plan.cards = times < timesOf(table, card) ? [...plan.cards, card] : plan.cards.filter((each) => each !== card));
  return toggle(`card-${table.me.cards.indexOf(card)}`, times, tap, { className, disabled: !canPick(card) }, face);
}

function canPick(card) {
  if (isDown(table, plan) && !isAbility(card)) return Boolean(card.code) && !card.away;
  return card.phase === "action" && !barTo(table, card);
}

function ownCards() {
  const { cards, master, ownServant } = table.me;
  const headings = { hand: word("page.hand"), servant: word("page.skills", ownServant.name), master: word("page.masters_cards", master.name) };
  return Object.entries(headings).flatMap(([from, heading]) => {
    const own = cards.filter((card) => card.from === from);
    const ability = from === "master" && master.text && make("p", { className: "faint" }, master.text);
    return own.length || ability ? [make("h2", {}, heading), ability, make("div", { className: `cards ${from}` }, own.map(ownCard))] : [];
  });
}

function deploying() {
  const options = facts.places.slice(0, -1).filter((place) => hasRoom(table, place)).map((place) => {
    const gain = facts.slotGains[place === "workshop" ? place : "terrain"][at(table, place).length];
    return [place, placeName(place), gain ? word(place === "workshop" ? "page.gains_mana" : "page.terrain", gain) : word("page.no_slot")];
  });
  if (plan.second === plan.first) plan.second = undefined;
  const others = [[undefined, word("page.same")], ...options.filter(([place]) => place !== plan.first)];
  const hasToWait = plan.first && table.me.status !== "turn";
  return [...choice("page.first_choice", "first", options), ...(hasToWait ? choice("page.second_choice", "second", others) : [])];
}

function sealing(key, other) {
  const counts = Array.from({ length: table.me.seals - plan[other] + 1 }, (_, count) => [count, String(count)]);
  return table.me.seals ? choice(`page.seals_for_${key}`, key, counts) : [];
}

function acting() {
  const stay = [undefined, word("page.stay")];
  const ahead = table.me.walks.map((place) => [place, placeName(place), word("page.cost", fareTo(table, place))]);
  const fights = BATTLEFIELDS.includes(plan.ride ?? plan.walk ?? table.me.place);
  plan.cards = plan.cards.filter(canPick);
  const carried = rides(table, plan);
  if (!carried.includes(plan.ride)) plan.ride = undefined;
  if (!fights) plan.power = 0;
  const faces = [[true, word("page.face_down")], [false, word("page.face_up")]];
  return [
    ...(ahead.length ? choice("page.move", "walk", [stay, ...ahead]) : []),
    ...(mayHide(table, plan) ? choice("page.face", "down", faces) : []),
    ...ownCards(),
    ...(carried.length ? choice("page.ride", "ride", [stay, ...carried.map((place) => [place, placeName(place)])]) : []),
    ...sealing("mana", "power"),
    ...(fights ? sealing("power", "mana") : []),
  ];
}

function naming() {
  const abilities = table.me.cards.filter((card) => isAbility(card) && card.phase === table.phase && !hindranceTo(card));
  const names = table.phase === "battle" ? opponents(table).map((seat) => seat.master.name) : [...abilities.map((card) => card.name), word("word.order.pass")];
  return choice(table.phase === "battle" ? "page.target" : "page.ability", "named", names.map((name) => [name, name]));
}

function placeBox(place) {
  const isClosed = table.event.closed.includes(place);
  const note = isClosed ? word("page.closed") : facts.fieldVp[place] && (place === "recon" ? `${facts.fieldVp[place]} VP` : word("page.field_vp", facts.fieldVp[place]));
  const objectives = (table.objectives[place] ?? []).map((card) =>
    card ? make("p", {}, make("b", {}, `${card.name} ${card.vp} VP `), card.text) : make("p", { className: "faint" }, word("page.face_down_objective")));
  const chips = at(table, place).map((seat) => {
    const figure = seat.power >= 0 ? word("page.power", seat.power) : seat.terrain ? word("page.terrain", seat.terrain) : "";
    return make("span", { className: seat === table.me ? "mine" : "" }, `${seat.master.name} ${figure}`);
  });
  const heading = make("h3", {}, placeName(place), note && make("span", { className: "faint" }, note));
  return make("div", { className: "place", id: place }, heading, objectives, chips.length ? make("p", { className: "chips" }, chips) : "");
}

function scores() {
  const keys = ["vp", "mana", "seals", ...(table.seats.some((seat) => seat.master.tokens) ? ["tokens"] : [])];
  const heading = make("tr", {}, make("th", {}, word("page.masters")), keys.map((key) => make("th", {}, word(`page.column_${key}`))));
  const rows = table.seats.map((seat) => {
    const name = `${seat.status === "turn" ? "▶ " : ""}${seat.master.name}${seat.servant ? ` (${seat.servant.name})` : ""}`;
    const cells = keys.map((key) => make("td", {}, key === "tokens" && !seat.master.tokens ? "" : seat[key]));
    return make("tr", { className: seat === table.me ? "mine" : "" }, make("th", {}, name), cells);
  });
  return make("table", { id: "scores" }, heading, rows);
}

function draw() {
  const { me, event } = table;
  const whose = table.seats.find((seat) => seat.status === "turn").master.name;
  const controls = !me ? [] : !me.status ? ownCards() : table.phase === "action" ? acting() : [...(table.phase === "outpost" ? deploying() : naming()), ...ownCards()];
  const sections = [
    make("h2", { id: "round" }, word("page.round", table.round, word(`word.phase.${table.phase}`))),
    make("p", { id: "turn", className: `notice ${me?.status ?? ""}` }, word(`page.${me?.status ?? "done"}`, whose)),
    scores(),
    event && make("p", {}, make("b", {}, `${event.name} `), event.text),
    ...(event ? facts.places.map(placeBox) : []),
    ...controls,
  ];
  part("game").replaceChildren(...sections.filter(Boolean));
  offer(me?.status ? orderOf(table, plan) : {});
}

async function show(marks) {
  const progress = (each) => each.round * facts.phases.length + facts.phases.indexOf(each.phase);
  const before = table;
  [table, plan] = [await readTable(marks), blankPlan()];
  ring.table = marks;
  part("join").open = part("rules").open = false;
  const isOlder = before && progress(table) < progress(before);
  tell(isOlder ? "page.older" : table.me ? null : "page.no_secret", { bad: isOlder });
  draw();
}

// The kept table becomes a blank and not empty, or `keep` would bring the old one back.
function clear(key, ...values) {
  [table, ring.table, part("join").open] = [null, " ", false];
  part("game").replaceChildren();
  offer({});
  tell(key, { values });
}

async function takeIn(text) {
  const marks = text.match(/(?:\[table [\w-]+\]\s*)+/g)?.at(-1);
  const sealed = [...text.matchAll(/\[sealed ([\w-]+)\]/g)];
  const opened = (await Promise.all(sealed.map((mark) => unseal(mark[1])))).filter(Boolean);
  merge({ keys: [], secrets: opened });
  if (BACKUP.test(text)) {
    try {
      bringIn(text.match(BACKUP)[1]);
    } catch {
      throw new Unreadable("page.bad_import");
    }
    return tell("page.imported");
  }
  if (marks) return show(marks);
  if (/\[(close seed=|record \d)/.test(text)) return clear("page.ended");
  if (!opened.length && text.includes("[table")) throw new Unreadable("page.cut");
  if (!opened.length && sealed.length) throw new Unreadable("page.not_yours");
  if (!opened.length && ring.secrets.length) throw new Unreadable("page.no_line");
  if (!opened.length) return tell("page.join_first");
  // The table that is shown may be the one that this secret was missing for.
  if (table && !table.me) await show(ring.table);
  if (!(table?.me && servantOf(opened[0]) === table.me.ownServant)) {
    clear("page.unsealed", servantOf(opened[0]).name);
    part("game").append(servantBox(servantOf(opened[0])));
  }
}

function remember() {
  if (!keep()) tell("page.not_kept", { bad: true });
  part("backup").value = backup();
}

function cardsBox(heading, keys, ...more) {
  const cards = [...new Set(keys)].map((key) => shownCard(facts.cards[key]));
  return make("div", {}, make("h3", {}, heading), more, make("div", { className: "cards" }, cards));
}

function servantBox({ name, deck, skills }) {
  return cardsBox(name, skills, make("p", { className: "faint" }, `${word("page.deck")}: ${deck.map((key) => facts.cards[key].name).join(", ")}`));
}

function offerSeats() {
  const buttons = facts.offered.map((index) => {
    const master = facts.masters[index];
    const own = [...master.skills, ...master.deck].map((key) => facts.cards[key]).map((card) => `${card.name} (${card.cost}${isAbility(card) ? "" : `/${card.power}`}) ${card.text}`);
    const onclick = async () => {
      for (const each of buttons) each.ariaPressed = String(each === button);
      offer({ text: `${word("word.order.join")} ${master.name} ${await keyToPost()}`, remark: word("page.under_a_trip") });
    };
    const about = `${word("page.column_mana")} ${master.mana}${master.tokens ? ` · ${word("page.column_tokens")} ${master.tokens}` : ""}`;
    const texts = [master.text, ...own].map((text) => text && make("small", { className: "faint" }, text));
    const button = make("button", { className: "card", onclick }, make("b", {}, master.name), make("small", {}, about), texts);
    return button;
  });
  part("choices").replaceChildren(...buttons);
}

// Where a page may not write to the clipboard, the text is at least left selected.
async function copy(box, button) {
  box.select();
  await navigator.clipboard.writeText(box.value).then(() => (button.textContent = word("page.copied")), () => {});
}

async function readThePaste() {
  const text = part("paste").value;
  part("paste").value = "";
  try {
    await takeIn(text);
    part("paste").blur();
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    tell(error.message, { bad: true });
  }
  remember();
}

async function begin() {
  part("masters").append(...facts.offered.map((index) => facts.masters[index]).map((m) => cardsBox(m.name, [...m.skills, ...m.deck], m.text && make("p", {}, m.text))));
  part("servants").append(...facts.servants.map(servantBox));
  keep();
  part("join").open = part("rules").open = !ring.secrets.length;
  try {
    if (!ring.keys.length) await makeKey();
    await keyToPost();
  } catch {
    return tell("page.unsupported", { bad: true });
  }
  offerSeats();
  // The table that was kept may be of another game, whose page is on the same site.
  if (ring.table.trim()) await show(ring.table).catch(() => {});
  remember();
  part("copy").onclick = () => copy(part("order"), part("copy"));
  part("copy-backup").onclick = () => copy(part("backup"), part("copy-backup"));
  part("new-key").onclick = () => makeKey().then(() => (remember(), offerSeats(), offer({}), (part("join").open = true), part("join").scrollIntoView()));
  // A phone's keyboard may paste a line at a time.
  let waiting;
  part("paste").oninput = () => {
    clearTimeout(waiting);
    waiting = setTimeout(readThePaste, 100);
  };
  document.body.dataset.ready = "";
}

begin();
