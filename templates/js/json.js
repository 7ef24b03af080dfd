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
