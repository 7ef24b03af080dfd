import { own } from "../lib/json.js";
import { flatten } from "./fields.js";
import { validate } from "./validate.js";

/**
 * The twin of Go's example patch, for a spec that Go has not given one: a plain value and an $append.
 * @param {Spec} spec
 */
export function findExample({ schema, initialState, maxStateChars }) {
  /** @type {JsonObject} */
  const patch = {};
  const shown = new Set();
  let state = initialState;
  for (const [name, declared] of Object.entries(flatten(schema, schema).properties).slice(0, 8)) {
    const old = own(state, name);
    const isList = Array.isArray(old) || flatten(schema, declared).type === "array";
    const field = flatten(schema, isList ? flatten(schema, declared).items : declared);
    const suggested = [field.examples, field.enum, [field.minimum]].filter(Array.isArray).flat();
    const scalars = suggested.filter((value) => typeof value !== "object" && value !== undefined);
    for (const value of [...scalars.slice(0, 2), "one short line", 1, true]) {
      const next = { ...state, [name]: isList ? [...(Array.isArray(old) ? old : []), value] : value };
      if (shown.has(isList) || validate(schema, next).length > 0 || JSON.stringify(next).length > maxStateChars)
        continue;
      patch[name] = isList ? { $append: [value] } : value;
      state = next;
      shown.add(isList);
    }
  }
  return patch;
}
