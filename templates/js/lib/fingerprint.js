/** A write asks several times about the state before it and the one after. */
const LATEST = { text: "", print: "" };

/**
 * A short stand-in for a value. Loading node:crypto would cost more than the rest of a hook.
 * @param {unknown} value
 */
export function fingerprint(value) {
  const text = JSON.stringify(value);
  if (text === LATEST.text) return LATEST.print;
  // The hash reads four bytes at a time, so three spaces keep the last few from being left out.
  const bytes = new TextEncoder().encode(`${text}   `);
  const words = new Uint32Array(bytes.buffer, 0, bytes.length >> 2);
  let a = 0x811c9dc5;
  let b = bytes.length;
  for (let i = 0; i < words.length; i++) {
    a = Math.imul(a ^ (a >>> 13) ^ words[i], 0x9e3779b1);
    b = (((b << 5) | (b >>> 27)) + a) | 0;
  }
  return Object.assign(LATEST, { text, print: `${(a >>> 0).toString(36)}-${(b >>> 0).toString(36)}` }).print;
}
