/** @type {(value: unknown) => value is JsonObject} */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {unknown} value */
export const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/**
 * Reads a member without reaching the prototype: a field may be named "toString".
 * @param {any} object
 * @param {string} key
 */
export const own = (object, key) => (isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined);

/**
 * JSON with sorted keys: equal values give equal texts.
 * @param {unknown} value
 * @returns {string}
 */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value) ?? "";
  const members = Object.keys(value).sort();
  return `{${members.map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`).join(",")}}`;
}

/** @type {(a: unknown, b: unknown) => boolean} */
export const equal = (a, b) => a === b || canonical(a) === canonical(b);

/**
 * The items of a list that another lacks. An item that is there twice needs two matches.
 * @template T
 * @param {T[]} items
 * @param {T[]} others
 * @param {(item: T) => string} identify
 */
export function unmatched(items, others, identify = canonical) {
  const counts = new Map();
  for (const id of others.map(identify)) counts.set(id, (counts.get(id) ?? 0) + 1);
  return items.filter((item) => {
    const id = identify(item);
    const count = counts.get(id) ?? 0;
    counts.set(id, count - 1);
    return count <= 0;
  });
}

/** @param {Path} path */
export function pathText(path) {
  const steps = path.map((step, i) => {
    if (typeof step === "number" || !/^[A-Za-z_$][\w$-]*$/.test(step)) return `[${JSON.stringify(step)}]`;
    return i === 0 ? step : `.${step}`;
  });
  return steps.join("") || "(root)";
}

/**
 * Past 2^53 a double is only sure to keep 15 digits.
 * @param {number} number
 * @param {string} digits
 */
export const rounded = (number, digits) => Math.abs(number) >= 2 ** 53 && /[1-9]\d{14,}[1-9]/.test(digits);

/**
 * JSON.parse, except that an integer that a double cannot hold becomes Infinity, to be refused, instead of being rounded.
 * @param {string} text
 */
export function parseExact(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  let quoted = false;
  const marked = text.replace(/\\.|"|\d[\d.eE+-]*/g, (token) => {
    if (token === '"') quoted = !quoted;
    return !quoted && /^[1-9]\d+$/.test(token) && rounded(Number(token), token) ? "1e999" : token;
  });
  return JSON.parse(marked);
}

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof Error ? error.message : String(error));
