import { REPEATED } from "../lib/json.js";
import { isInexact } from "../lib/numbers.js";

const MAX_DEPTH = 64;

export const UNSAFE_KEY = "is not allowed as a key";

export const TOO_LARGE = "is a number too large to keep exactly, or has too many digits; use a string";

/** @param {unknown} key */
export const isUnsafe = (key) => key === "__proto__" || key === "constructor" || key === "prototype";

/**
 * Finds what no state may hold, whatever its schema: unsafe or repeated keys, inexact numbers, and too much nesting.
 * @param {unknown} value
 * @param {Path} path
 * @returns {Fault[]}
 */
export function unstorable(value, path = []) {
  if (isUnsafe(path.at(-1))) return [{ path, message: UNSAFE_KEY }];
  if (Number.isNaN(value)) return [{ path, message: REPEATED }];
  if (typeof value === "number" && isInexact(value)) return [{ path, message: TOO_LARGE }];
  if (typeof value !== "object" || value === null) return [];
  if (path.length >= MAX_DEPTH) return [{ path, message: `is nested more than ${MAX_DEPTH} levels deep` }];
  if (Array.isArray(value)) return value.flatMap((item, i) => unstorable(item, [...path, i]));
  return Object.entries(value).flatMap(([key, item]) => unstorable(item, [...path, key]));
}
