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

/** @type {(a: any, b: any) => boolean} */
export function equal(a, b) {
  if (a === b || typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  if (Array.isArray(a) || Array.isArray(b))
    return (
      Array.isArray(a) &&
      Array.isArray(b) &&
      a.length === b.length &&
      a.every((item, i) => item === b[i] || equal(item, b[i]))
    );
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && equal(a[key], b[key]));
}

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

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof Error ? error.message : String(error));

/** Said of the NaN that parseUnique leaves. */
export const REPEATED = "is given twice; give it once, with all that it should hold";

/**
 * JSON.parse, except that a key that one object has twice gets the value NaN, to be refused. JSON.parse itself
 * keeps the last value, and drops the others in silence.
 * @param {string} text
 */
export function parseUnique(text) {
  const root = JSON.parse(text);
  /** @type {{node: any, at: string | number, keys?: Set<string>}} */
  let open = { node: [root], at: 0 };
  const around = [];
  let expectsKey = false;
  for (let i = 0; i < text.length; i++) {
    const char = text[i];
    if (char === '"') {
      const start = i;
      i = closingQuote(text, start);
      if (expectsKey && open.keys) {
        const key = JSON.parse(text.slice(start, i + 1));
        if (open.keys.has(key) && own(open.node, key) !== undefined) open.node[key] = Number.NaN;
        open.keys.add(key);
        open.at = key;
      }
      expectsKey = false;
    } else if (char === "{" || char === "[") {
      around.push(open);
      // Under the first of a repeated key, the text and the parsed value differ. That value is replaced later.
      const node = Object.hasOwn(Object(open.node), open.at) ? open.node[open.at] : undefined;
      expectsKey = char === "{";
      open = { node, at: 0, keys: expectsKey ? new Set() : undefined };
    } else if (char === "}" || char === "]") {
      open = around.pop() ?? open;
    } else if (char === ",") {
      expectsKey = true;
      if (!open.keys) open.at = Number(open.at) + 1;
    }
  }
  return root;
}

/** @type {(text: string, start: number) => number} */
function closingQuote(text, start) {
  for (let end = text.indexOf('"', start + 1); ; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end;
  }
}
