// Reading the game from a call's [table …] line, which pbp/games/domination/player_page.py writes.
const facts = JSON.parse(document.getElementById("facts").textContent);
const word = (key, ...values) => facts.words[key].replace(/\{(\d)\}/g, (_, at) => values[at]);
const servantOf = (secret) => facts.servants[parseInt(secret.slice(32), 16)];
const BATTLEFIELDS = ["miyama", "shinto"];

// Its message is a key of the page's words.
class Unreadable extends Error {}

function numbersIn(marks) {
  const packed = [...marks.matchAll(/\[table ([\w-]+)\]/g)].map((mark) => mark[1]).join("");
  try {
    return [...new TextDecoder().decode(fromBase64(packed))].map((each) => each.codePointAt(0));
  } catch {
    throw new Unreadable("page.cut");
  }
}

function readSeat(next, list) {
  const seat = {
    master: facts.masters[next()],
    servant: facts.servants[next() - 1],
    place: facts.places[next() - 1],
    terrain: next(), vp: next(), mana: next(), seals: next(), tokens: next(),
    power: next() - 1,
    status: facts.statuses[next() - 1],
    hasKey: next(),
  };
  if (!seat.hasKey) return seat;
  const [hand, conditions, bans, used] = [list(), list(), list(), list()];
  seat.hand = hand.map((index) => facts.codes[index]);
  seat.conditions = conditions.map((index) => facts.conditions[index]);
  seat.bans = bans.map((index) => facts.traits[index]);
  [seat.walks, seat.entries] = [next(), next()].map((bits) => facts.places.filter((_, index) => bits & (1 << index)));
  seat.used = {};
  for (let at = 0; at < used.length; at += 4) seat.used[used[at]] = { away: used[at + 1], grown: used[at + 2], uses: used[at + 3] };
  return seat;
}

async function readTable(marks) {
  const numbers = numbersIn(marks);
  let at = 0;
  const next = () => {
    if (at === numbers.length) throw new Unreadable("page.cut");
    return numbers[at++];
  };
  const list = (read = next) => Array.from({ length: next() }, () => read());
  if (numbers.pop() !== numbers.reduce((total, each) => total + each, 0) % 128) throw new Unreadable("page.cut");
  if (facts.fingerprint.some((own) => own !== next())) throw new Unreadable("page.other_cards");
  const table = { round: next(), phase: facts.phases[next()], event: facts.events[next() - 1], objectives: {} };
  for (const place of BATTLEFIELDS) table.objectives[place] = list().map((index) => facts.objectives[index - 1]);
  table.seats = list(() => readSeat(next, list));
  const signed = `table ${numbers.slice(0, at)}`;
  const signatures = table.seats.map((seat) => (seat.hasKey ? next() * 128 + next() : null));
  for (const secret of ring.secrets) {
    const seat = table.seats[signatures.indexOf(await (await drawFrom(secret, signed))(128 ** 2))];
    const cards = seat && (await cardsOf(seat, secret, table.round));
    if (cards) return { ...table, me: Object.assign(seat, { cards, ownServant: servantOf(secret) }) };
  }
  return table;
}

// Gives nothing if the hand's codes are not this secret's.
async function cardsOf(seat, secret, round) {
  const servant = servantOf(secret);
  const [below, left, codes] = [await drawFrom(secret, `round${round}`), [...facts.codes], {}];
  for (const slot of facts.slots) [codes[slot]] = left.splice(await below(left.length), 1);
  const deck = [...servant.deck, ...seat.master.deck].map((key, n) => ({ ...facts.cards[key], from: "hand", code: codes[`a${n}`] }));
  const hand = seat.hand.map((code) => deck.find((card) => card.code === code));
  const skills = [
    ...servant.skills.map((key, n) => ({ ...facts.cards[key], from: "servant", code: codes[`s${n}`] })),
    ...seat.master.skills.map((key) => ({ ...facts.cards[key], from: "master" })),
  ];
  return hand.every(Boolean) && [...hand, ...skills.map((card, index) => ({ ...card, ...seat.used[index] }))];
}
