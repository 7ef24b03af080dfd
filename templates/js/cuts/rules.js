import {
  costOfRereading,
  priceOfAsking,
  priceOfCut,
  priceOfDenial,
  priceOfRequest,
  sentSize,
  staysUnderCap,
} from "./ledger.js";

/** The most that a session may cost beside the same one uncut, less a margin for what is only estimated. */
const CAP = 1.04;

const CAP_WITH_DENIALS = 1.08;

/** A cut has costs that no price shows, such as the user's hooks and files read again. So it must drop this much. */
const LEAST_DROPPED_CHARS = 12_000;

/** A model that has patched by itself gets this many steps to do so again before it is asked. */
const PATIENCE_STEPS = 4;

/** @param {Entry[]} entries */
export const sizeOf = (entries) => entries.reduce((sum, entry) => sum + entry.size, 0);

/**
 * Cuts when reading the droppable history again has cost as much as the cut would.
 * @type {CutRule}
 */
function costRule({ accounts, bounding, entries, keep, noteChars }) {
  const { ledger, prices, costs } = accounts;
  const history = sentSize(entries);
  const { frameChars = 0 } = bounding;
  const cap = ledger.wasDenied ? CAP_WITH_DENIALS : CAP;
  /** @param {number} dropped */
  const relief = (dropped) => dropped + ledger.added - frameChars;
  /** @param {number} dropped */
  const isWorthDropping = (dropped) => dropped >= LEAST_DROPPED_CHARS && relief(dropped) > 0;
  if (keep !== undefined) {
    const dropped = sentSize(entries.slice(0, keep));
    const price = priceOfCut(accounts, dropped, frameChars);
    const pays =
      (ledger.cold ? relief(dropped) > costs.resent : isWorthDropping(dropped)) &&
      costOfRereading(accounts, entries, keep) >= price;
    const net = price - prices.read * relief(dropped);
    if (pays && (net <= 0 || staysUnderCap(accounts, history, net, cap))) return { cuts: true };
  }
  const patched = entries.findIndex((entry) => entry.id === bounding.fresh);
  if (patched >= 0 && entries.slice(patched).filter((entry) => entry.kind === "step").length <= PATIENCE_STEPS)
    return {};

  const warm = { ...accounts, ledger: { ...ledger, cold: false } };
  const ownRequest = priceOfRequest(accounts, history);
  const denial = priceOfDenial(accounts, history);
  const price = priceOfCut(warm, history, frameChars) + priceOfAsking(accounts, noteChars);
  const likely = (ledger.patchesAlone ? ownRequest : 0) + (ledger.neededDenial ? denial : 0);
  // The cap allows for a patch that takes a request of its own, until the model has shown otherwise.
  const worst = price + (ledger.patchesAlone === false ? 0 : ownRequest) - prices.read * relief(history);
  const pays = isWorthDropping(history) && costOfRereading(accounts, entries, entries.length) >= price + likely;
  const denies = staysUnderCap(accounts, history, Math.max(0, worst) + denial, CAP_WITH_DENIALS);
  return { asks: pays && (ledger.neededDenial ? denies : staysUnderCap(accounts, history, worst, cap)), denies };
}

/**
 * Cuts after a fixed growth.
 * @type {CutRule}
 */
function budgetRule({ spec, bounding, entries, keep, window }) {
  const budget = spec.historyBudgetChars;
  const growth = bounding.size - bounding.base;
  if (growth < budget) return {};
  if (!bounding.fresh) return { asks: true, denies: true };
  // All that is kept is paid for again. If the patch is far back, the next one is worth a short wait.
  return { cuts: keep !== undefined && (sizeOf(entries.slice(keep, window)) <= budget / 4 || growth >= 1.5 * budget) };
}

/** @param {Spec} spec */
export const ruleOf = (spec) => (spec.cutRule === "cost" ? costRule : budgetRule);

/**
 * Whether history is cut at every chance, patch or not.
 * @param {Spec} spec
 */
export const isStrict = (spec) => spec.cutRule !== "cost" && spec.historyBudgetChars === 0;

/**
 * Leaves a model that will not patch alone for a while.
 * @type {(spec: Spec, bounding: Bounding) => void}
 */
export function pauseAsking(spec, bounding) {
  const yieldUntil = bounding.size + (spec.cutRule === "cost" ? bounding.size : spec.historyBudgetChars);
  Object.assign(bounding, { asked: undefined, overdue: false, denials: [], yieldUntil });
}
