import { bookAskedPatch, bookCut, bookDenial, bookNote, bookRequests, newLedger } from "./ledger.js";
import { isStrict, pauseAsking, ruleOf, sizeOf } from "./rules.js";

/** Earlier steps are kept only while all that is kept stays under this. */
const SMALL_STEPS_CHARS = 3000;

/** With no gate to insist, a note is given up on after this many requests. */
const NOTE_REQUESTS = 4;

/** Each cut follows a patch, at which usage is recorded, so few ever wait to be counted. */
const KEPT_CUTS = 200;

/** The budget rule needs no prices, so its specs have none. */
const NO_PRICES = { read: 0, write: 0, output: 0 };

/** @type {(spec: Spec, costs: HostCosts, bounding: Bounding) => Accounts} */
function accountsOf(spec, costs, bounding) {
  bounding.ledger ??= newLedger();
  return { ledger: bounding.ledger, prices: spec.prices ?? NO_PRICES, costs };
}

/** @param {Entry} entry */
const isStep = (entry) => entry.kind === "step";

/**
 * Notes a patch of the main agent's that changed something.
 * @type {(bounding: Bounding, patchChars: number) => void}
 */
export function notePatch(bounding, patchChars) {
  bounding.ledger = { ...(bounding.ledger ?? newLedger()), patchChars };
  Object.assign(bounding, { fresh: true, overdue: false });
}

/**
 * Brings a session's bounding up to date with history. It catches up on any number of steps.
 * @type {(spec: Spec, costs: HostCosts, bounding: Bounding, entries: Entry[]) => Accounts}
 */
function catchUpWithHistory(spec, costs, bounding, entries) {
  const { undo } = bounding;
  bounding.undo = undefined;
  // The host did not make the last cut, so it is due again.
  if (undo && entries[undo.at]?.id === undo.id) Object.assign(bounding, undo.before, bounding.fresh && { fresh: true });
  const accounts = accountsOf(spec, costs, bounding);
  bookRequests(accounts, entries);
  bounding.size = sizeOf(entries);
  // The host has compacted by itself.
  if (bounding.size < bounding.base) Object.assign(bounding, { base: bounding.size, yieldUntil: 0 });
  const newest = entries.findLast(isStep);
  if (bounding.denials.includes(bounding.lastEntry) && bounding.lastEntry !== entries.at(-1)?.id) bookDenial(accounts);
  if (bounding.fresh === true) {
    if (newest && bounding.asked !== undefined) bookAskedPatch(accounts, newest, bounding.denials.length > 0);
    Object.assign(bounding, { fresh: newest?.id ?? false, asked: undefined, denials: [] });
  }
  // A patch that no step came before saved none of this history.
  const patched = entries.findIndex((entry) => entry.id === bounding.fresh);
  if (patched < 0 || !entries.slice(0, patched).some(isStep)) bounding.fresh = false;
  bounding.lastEntry = entries.at(-1)?.id ?? "";
  return accounts;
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
 * Where the history begins that a cut keeps whatever the state holds.
 * @type {(spec: Spec, entries: Entry[], moment: Moment) => number}
 */
function windowOf(spec, entries, moment) {
  const byTurns = spec.cutRule !== "cost" && (moment === "turn" || (moment === "prompt" && !isStrict(spec)));
  if (byTurns) return startOfLast(entries, "prompt", spec.windowTurns + Number(moment === "prompt"));
  let count = Math.min(spec.maxHistoryMessages, entries.length + 1);
  const isLarge = () => sizeOf(entries.slice(startOfLast(entries, "step", count))) > SMALL_STEPS_CHARS;
  while (!isStrict(spec) && count > 1 && isLarge()) count--;
  return startOfLast(entries, "step", count);
}

/**
 * Looks at history before a request, and decides on a cut, or on a note that asks for the patch which a cut needs.
 * Asking again about the same history gives the same cut, and no second note.
 * @param {Spec} spec
 * @param {HostCosts} costs
 * @param {Bounding} bounding is updated, and with it the gate
 * @param {HistoryNow} sight
 * @returns {Decision}
 */
export function decideOnCut(spec, costs, bounding, { entries, moment, note, cold }) {
  const accounts = catchUpWithHistory(spec, costs, bounding, entries);
  const { ledger } = accounts;
  ledger.cold ||= Boolean(cold);
  const window = windowOf(spec, entries, moment);
  if (isStrict(spec) && moment !== "full") return { keep: window };
  // What came with the latest patch, or after it, cannot be in the state yet.
  const first = Math.min(
    window,
    entries.findIndex((entry) => entry.id === bounding.fresh),
  );
  const keep = entries.slice(0, Math.max(0, first)).some(isStep) ? first : undefined;
  if (moment === "full") return { keep };

  const { cuts, asks, denies } = ruleOf(spec)({
    spec,
    accounts,
    bounding,
    entries,
    keep,
    window,
    noteChars: note.length,
  });
  const isTooSoon = moment === "step" && ledger.requests - (ledger.lastCut ?? -Infinity) < costs.stepsApart;
  if (cuts) return isTooSoon ? {} : { keep };
  if (bounding.asked !== undefined) {
    const ignored = ledger.requests - bounding.asked;
    bounding.overdue = ignored > 0 && Boolean(denies);
    if (spec.gate !== "checkpoint" && ignored >= NOTE_REQUESTS) pauseAsking(spec, bounding);
  } else if (asks && moment !== "turn" && bounding.size >= bounding.yieldUntil) {
    bounding.asked = ledger.requests;
    bookNote(accounts, note.length);
    return { note };
  }
  return {};
}

/**
 * Starts a new stretch of history.
 * @type {(spec: Spec, costs: HostCosts, bounding: Bounding, cut: {entries: Entry[], keep: number, frameChars: number}) => void}
 */
export function noteCut(spec, costs, bounding, { entries, keep, frameChars }) {
  const dropped = entries.slice(0, keep);
  const accounts = accountsOf(spec, costs, bounding);
  const { cuts, droppedChars, made = [], base, fresh } = bounding;
  const at = dropped.findLastIndex(isStep);
  const before = { cuts, droppedChars, made, base, fresh, ledger: { ...accounts.ledger } };
  bookCut(accounts, dropped, frameChars);
  const size = sizeOf(entries.slice(keep));
  Object.assign(bounding, {
    undo: at < 0 ? undefined : { at, id: dropped[at].id, before },
    cuts: cuts + Number(keep > 0),
    droppedChars: droppedChars + sizeOf(dropped),
    made: keep > 0 ? [...made, { time: Date.now(), chars: sizeOf(dropped) }].slice(-KEPT_CUTS) : made,
    size,
    base: size,
    fresh: false,
    asked: undefined,
    overdue: false,
    denials: [],
    yieldUntil: 0,
    briefed: true,
  });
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
