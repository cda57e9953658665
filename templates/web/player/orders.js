// What a seat can afford, and the words of its order. The bot has the last word on what is legal.
const blankPlan = () => ({ cards: [], mana: 0, power: 0, down: true });
const at = (table, place) => table.seats.filter((seat) => place && seat.place === place);
const opponents = (table) => (BATTLEFIELDS.includes(table.me.place) ? at(table, table.me.place).filter((seat) => seat !== table.me) : []);
const placeName = (place) => word(`word.place.${place}`);
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const effectsOf = (card, verb) => card.effects.filter((effect) => effect.do === verb);
const isAbility = (card) => card.kind === "ability";
const powerOf = (card) => card.power + (card.grown ?? 0);
const timesOf = (table, card) => (card.from === "hand" ? 1 : (table.round > facts.rounds && card.times_in_climax) || card.times);
const fareTo = (table, place) => sum(facts.fares.slice(facts.places.indexOf(table.me.place), facts.places.indexOf(place)));

function hasRoom(table, place) {
  const most = { workshop: table.event.workshop, recon: 1 }[place] ?? Infinity;
  return !table.event.closed.includes(place) && at(table, place).length < most;
}

function rides(table, plan) {
  const from = plan.walk ?? table.me.place;
  const cards = plan.cards.filter((card) => isAbility(card) || !isDown(table, plan));
  const ahead = facts.places[facts.places.indexOf(from) + 1];
  const reached = cards.flatMap((card) => [...effectsOf(card, "move").flatMap((e) => e.places), ...effectsOf(card, "step").map(() => ahead)]);
  return facts.places.filter((place) => reached.includes(place) && place !== from && table.me.entries.includes(place));
}

function costOf(table, card) {
  const holds = (condition) => table.me.conditions.includes(condition);
  const times = { opponent: opponents(table).length, round: table.round, use: card.uses ?? 0 };
  const changes = effectsOf(card, "cost").filter((effect) => effect.if.every(holds) && !effect.unless.some(holds));
  return Math.max(card.cost + sum(changes.map((effect) => effect.amount * (times[effect.per] ?? 1))), 0);
}

function manaNeeded(table, card) {
  const cost = costOf(table, card);
  return Math.max(cost, card.kind === "skill" && cost && !card.traits.includes("no_gate") ? facts.gate : 0);
}

// Gives the key of why no amount of mana would let the card be played face up.
function barTo(table, card) {
  if (card.away) return "page.away";
  if (card.traits.some((trait) => table.me.bans.includes(trait))) return "page.banned";
  if (!card.needs.every((condition) => table.me.conditions.includes(condition))) return "page.unmet";
  return card.tokens > table.me.tokens ? "page.no_tokens" : null;
}

const mayHide = (table, plan) => table.phase === "action" && !BATTLEFIELDS.includes(plan.walk ?? table.me.place);
const isDown = (table, plan) => mayHide(table, plan) && plan.down;

// This is the mana that the seat holds as it lays its cards, after abilities, seals and the fare.
function manaAtHand(table, plan) {
  const gains = plan.cards.filter(isAbility).map((card) => sum(effectsOf(card, "mana").map((e) => e.amount)) - costOf(table, card));
  const mana = Math.min(table.me.mana + sum(gains) + plan.mana * facts.sealMana, facts.mostMana);
  return mana - (plan.walk ? fareTo(table, plan.walk) : 0);
}

function actionOrder(table, plan) {
  const [down, mana] = [isDown(table, plan), manaAtHand(table, plan)];
  const laid = plan.cards.filter((card) => !isAbility(card));
  const paid = down ? [] : laid;
  const cost = sum(paid.map((card) => costOf(table, card)));
  const short = Math.max(cost, ...paid.map((card) => manaNeeded(table, card))) - mana;
  const counted = laid.filter((card) => down || !effectsOf(card, "additional").some((effect) => !effect.if.length));
  const mayAdd = !down && [table.me.master, ...laid].some((each) => each.adds_cards);
  const costs = table.me.cards.filter((card) => card.from === "hand").map((card) => (barTo(table, card) ? Infinity : costOf(table, card)));
  const cannotPay = !mayHide(table, plan) && sum(costs.sort((a, b) => a - b).slice(0, 2)) > mana;
  const isPlain = !(plan.cards.length || plan.walk || plan.mana || plan.power);
  if (cannotPay && isPlain) return { text: word("word.order.default"), remark: word("page.cannot_pay") };
  if (short > 0) return { problem: word("page.short", short) };
  if (counted.length < 2) return { problem: word("page.pick_cards"), isIncomplete: true };
  if (counted.length > 2 && !mayAdd) return { problem: word("page.too_many") };
  const clauses = [
    ...Array(plan.mana).fill(word("word.order.mana")),
    ...plan.cards.filter(isAbility).map((card) => card.name),
    plan.walk && placeName(plan.walk),
    [...laid.map((card) => card.code ?? card.name), mayHide(table, plan) && word(`word.order.${down ? "down" : "up"}`)].filter(Boolean).join(" "),
    plan.ride && placeName(plan.ride),
    ...Array(plan.power).fill(word("word.order.power")),
  ];
  return { text: clauses.filter(Boolean).join(word("word.order.comma")), remark: word("page.left", mana - cost, sum(paid.map(powerOf))) };
}

function orderOf(table, plan) {
  if (table.phase === "action") return actionOrder(table, plan);
  if (table.phase === "outpost") return { text: [plan.first, plan.second].filter(Boolean).map(placeName).join(word("word.order.otherwise")) };
  return { text: plan.named };
}
