/** @param {Entry[]} entries */
export const sizeOf = (entries) => entries.reduce((sum, entry) => sum + entry.size, 0);

/** @type {(spec: Spec, bounding: Bounding) => boolean} */
export const isOverBudget = (spec, bounding) => bounding.size - bounding.base >= spec.historyBudgetChars;

/**
 * Brings a session's bounding up to date with history, between two steps.
 * @param {Bounding} bounding
 * @param {Entry[]} entries
 */
export function observe(bounding, entries) {
  bounding.size = sizeOf(entries);
  // The host has compacted by itself.
  if (bounding.size < bounding.base) Object.assign(bounding, { base: bounding.size, yieldUntil: 0 });
  if (bounding.fresh === true) bounding.fresh = entries.findLast((entry) => entry.kind === "step")?.id ?? false;
  if (!entries.some((entry) => entry.id === bounding.fresh)) bounding.fresh = false;
  bounding.lastEntry = entries.at(-1)?.id ?? "";
}

/**
 * Where the last few entries of a kind begin.
 * @param {Entry[]} entries
 * @param {Entry["kind"]} kind
 * @param {number} count
 */
function startOfLast(entries, kind, count) {
  if (count === 0) return entries.length;
  return entries.flatMap((entry, i) => (entry.kind === kind ? [i] : [])).at(-count) ?? 0;
}

/**
 * Decides on a cut.
 * @param {Spec} spec
 * @param {Bounding} bounding
 * @param {Entry[]} entries
 * @param {"step" | "prompt" | "turn" | "full"} moment inside a turn; after a new prompt; at a turn's end; or when
 *   the host is about to compact
 * @returns {number | undefined} the index of the first entry to keep
 */
export function planCut(spec, bounding, entries, moment) {
  const strict = spec.historyBudgetChars === 0;
  const turns = moment === "turn" || (moment === "prompt" && !strict);
  const window = turns
    ? startOfLast(entries, "prompt", spec.windowTurns + Number(moment === "prompt"))
    : startOfLast(entries, "step", spec.maxHistoryMessages);
  if (strict && moment !== "full") return window;
  if (!bounding.fresh || (moment !== "full" && !isOverBudget(spec, bounding))) return undefined;
  // What came with the latest patch, or after it, cannot be in the state yet.
  const patched = entries.findIndex((entry) => entry.id === bounding.fresh);
  // A patch that no step came before saved none of this history, and must not hold the gate open.
  if (!entries.slice(0, patched).some((entry) => entry.kind === "step")) bounding.fresh = false;
  const keep = Math.min(window, patched);
  // All that is kept is paid for again. If the patch is far back, the next one is worth a short wait.
  const unsaved = sizeOf(entries.slice(keep, window));
  const budget = spec.historyBudgetChars;
  if (moment !== "full" && unsaved > budget / 4 && bounding.size - bounding.base < 1.5 * budget) return undefined;
  return entries.slice(0, keep).some((entry) => entry.kind === "step") ? keep : undefined;
}

/**
 * Starts a new stretch of history after a cut.
 * @param {Bounding} bounding
 * @param {Entry[]} dropped
 * @param {number} size of what history now holds
 */
export function afterCut(bounding, dropped, size) {
  if (dropped.length > 0) bounding.cuts++;
  bounding.droppedChars += sizeOf(dropped);
  Object.assign(bounding, { size, base: size, fresh: false, denials: [], yieldUntil: 0, briefed: true });
}

/**
 * Keeps the head and the tail of a long text.
 * @param {string} text
 * @param {number | undefined} limit
 */
export function clipMiddle(text, limit) {
  if (!limit || text.length <= limit) return text;
  const head = text.slice(0, Math.ceil(limit / 2));
  const tail = text.slice(text.length - Math.floor(limit / 2));
  return `${head}\n[Observation truncated: ${text.length - limit} characters omitted]\n${tail}`.toWellFormed();
}
