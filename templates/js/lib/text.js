/** Escaped, because Node loads a script faster if all of it is ASCII. */
const ELLIPSIS = "\u2026";

/**
 * @param {string} text
 * @param {number} limit
 */
export const shorten = (text, limit = 500) =>
  text.length > limit ? text.slice(0, limit).toWellFormed() + ELLIPSIS : text;

/**
 * The first few items, each shortened, and a count of the rest. An answer stays in the model's history.
 * @param {string[]} items
 * @param {number} [chars] for each
 * @param {number} most
 */
export function firstFew(items, chars, most = 20) {
  const shown = items.slice(0, most).map((item) => shorten(item, chars));
  return items.length > most ? [...shown, `${ELLIPSIS} and ${items.length - most} more`] : shown;
}

/**
 * Spells out the characters that a terminal would obey, in text for a person.
 * @param {string} text
 */
export const printable = (text) =>
  text.replace(
    /[^\t\n -~\u00a0-\u061b\u061d-\u200d\u2010-\u2029\u202f-\u2065\u206a-\uffff]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** @type {(...parts: (string | false | undefined)[]) => string} */
export const lines = (...parts) => parts.filter(Boolean).join("\n");

/**
 * @param {string} text
 * @param {(text: string) => number} size
 * @param {number} room
 */
export function clip(text, size, room) {
  if (size(text) <= room) return text;
  const mark = ` ${ELLIPSIS} (and more)`;
  let head = text.slice(0, room);
  while (size(head + mark) > room) head = head.slice(0, Math.floor(head.length * 0.98));
  return head.toWellFormed() + mark;
}
