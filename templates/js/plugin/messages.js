import { clipMiddle } from "../bounded/cut.js";

/** @param {unknown} message */
export const unknownShape = (message) =>
  new Error(`a message has a shape that this plugin does not know: ${JSON.stringify(message)?.slice(0, 120)}`);

/**
 * Every string in a value, each shortened to a limit. Attachments stay as they are.
 * @param {any} value
 * @param {number | undefined} limit
 * @returns {any}
 */
export function clipStrings(value, limit) {
  if (typeof value === "string") return clipMiddle(value, limit);
  if (!limit || typeof value !== "object" || value === null || "mime" in value || "mediaType" in value) return value;
  if (Array.isArray(value)) return value.map((item) => clipStrings(item, limit));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, key === "type" ? item : clipStrings(item, limit)]),
  );
}
