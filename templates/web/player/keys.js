// The player's keys, and the secrets that were sealed to them. pbp/dice/sealing.py is the other end.
const STORED = "pbp-player";
const BACKUP = /pbp-backup:([\w-]*)/;
const utf8 = (text) => new TextEncoder().encode(text);
const toHex = (bytes) => [...new Uint8Array(bytes)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
const fromBase64 = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
const toBase64 = (text) => btoa(text).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

// Nothing is ever taken out of this, since an old key may still have a game going on.
const ring = { keys: [], secrets: [], table: "" };

function merge({ keys, secrets }) {
  ring.keys.push(...keys.filter(({ x }) => !ring.keys.some((known) => known.x === x)));
  ring.secrets = [...new Set([...ring.secrets, ...secrets])];
}

// Gives false if the browser keeps nothing. What another tab has stored meanwhile is taken in first.
function keep() {
  try {
    const stored = JSON.parse(localStorage.getItem(STORED));
    if (stored) merge(stored);
    ring.table ||= stored?.table ?? "";
    localStorage.setItem(STORED, JSON.stringify(ring));
    return true;
  } catch {
    return false;
  }
}

const backup = () => `pbp-backup:${toBase64(JSON.stringify({ keys: ring.keys, secrets: ring.secrets }))}`;
const bringIn = (packed) => merge(JSON.parse(new TextDecoder().decode(fromBase64(packed))));

async function makeKey() {
  const { privateKey } = await crypto.subtle.generateKey("X25519", true, ["deriveBits"]);
  const { d, x } = await crypto.subtle.exportKey("jwk", privateKey);
  ring.keys.push({ d, x });
}

async function keyToPost() {
  const bytes = fromBase64(ring.keys.at(-1).x);
  const check = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).slice(0, 3);
  const bits = [...bytes, ...check].map((byte) => byte.toString(2).padStart(8, "0")).join("");
  return "key:" + bits.replace(/.{5}/g, (five) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[parseInt(five, 2)]);
}

async function unsealWith({ d, x }, box) {
  const { subtle } = crypto;
  const once = box.slice(0, 32);
  const own = await subtle.importKey("jwk", { kty: "OKP", crv: "X25519", d, x }, "X25519", false, ["deriveBits"]);
  const theirs = await subtle.importKey("raw", once, "X25519", false, []);
  const shared = await subtle.deriveBits({ name: "X25519", public: theirs }, own, 256);
  const hkdf = { name: "HKDF", hash: "SHA-256", salt: Uint8Array.of(...once, ...fromBase64(x)), info: utf8("pbp seat 1") };
  const material = await subtle.importKey("raw", shared, "HKDF", false, ["deriveKey"]);
  const key = await subtle.deriveKey(hkdf, material, { name: "AES-GCM", length: 256 }, false, ["decrypt"]);
  return toHex(await subtle.decrypt({ name: "AES-GCM", iv: new Uint8Array(12) }, key, box.slice(32)));
}

// Most sealed lines of a thread are other players', so one that does not open is no fault.
async function unseal(packed) {
  const tries = await Promise.allSettled(ring.keys.map(async (key) => unsealWith(key, fromBase64(packed))));
  return tries.find((each) => each.value)?.value;
}

// This is the engine's `Draw`: each call gives the place's next number below a limit.
async function drawFrom(secret, place) {
  const key = await crypto.subtle.importKey("raw", utf8(secret.slice(0, 32)), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  let drawn = 0;
  return async (limit) => {
    const digest = await crypto.subtle.sign("HMAC", key, utf8(`${place}#${drawn++}`));
    return Number(BigInt(`0x${toHex(digest)}`) % BigInt(limit));
  };
}
