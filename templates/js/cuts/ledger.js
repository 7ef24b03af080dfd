/** What the framing of a message adds to its text, and that of a patch's call and answer. */
const ENTRY_CHARS = 200;

const PATCH_CALL_CHARS = 300;

/** A denied call: what the model wrote, and that with the denial. */
const DENIED_CALL = { output: 150, chars: 650 };

/** An image costs about 2,000 tokens, whatever its bytes. */
export const IMAGE_CHARS = 8000;

/** @type {() => Ledger} */
export const newLedger = () => ({
  spent: 0,
  uncut: 0,
  requests: 0,
  steps: 0,
  cached: 0,
  shed: 0,
  added: 0,
  cold: true,
  coldRent: 0,
  patchChars: 1500,
});

/** @param {Entry[]} entries */
export const sentSize = (entries) => entries.reduce((sum, entry) => sum + entry.size + ENTRY_CHARS, 0);

/**
 * Books the request behind each step that is new, for this session and for the same one uncut.
 * @param {Accounts} accounts
 * @param {Entry[]} entries
 */
export function bookRequests({ ledger, prices, costs }, entries) {
  let size = 0;
  let steps = 0;
  for (const entry of entries) {
    if (entry.kind === "step" && ++steps > ledger.steps) {
      const rate = ledger.cold ? prices.write : prices.read;
      const common = rate * (costs.prompt + ledger.cached) + prices.write * (size - ledger.cached);
      ledger.spent += common + rate * ledger.added;
      ledger.uncut += common + rate * ledger.shed;
      ledger.coldRent += (rate - prices.read) * ledger.cached;
      Object.assign(ledger, { requests: ledger.requests + 1, cached: size, cold: false });
    }
    size += entry.size + ENTRY_CHARS;
  }
  // Fewer steps than before: the host has compacted, as it would have with no cuts.
  if (steps < ledger.steps) Object.assign(ledger, { cached: 0, shed: 0, added: 0, coldRent: 0 });
  ledger.steps = steps;
}

/**
 * What reading the first entries again has cost, with the coming request.
 * @type {(accounts: Accounts, entries: Entry[], count: number) => number}
 */
export function costOfRereading({ ledger, prices }, entries, count) {
  let laterSteps = 0;
  let rent = 0;
  for (let i = entries.length - 1; i >= 0; i--) {
    if (i < count) rent += prices.read * (entries[i].size + ENTRY_CHARS) * laterSteps;
    if (entries[i].kind === "step") laterSteps++;
  }
  return rent + ledger.coldRent;
}

/**
 * What a cut adds to the coming request: all that it moves out of the cache.
 * @type {(accounts: Accounts, dropped: number, frameChars: number) => number}
 */
export const priceOfCut = ({ ledger, prices, costs }, dropped, frameChars) =>
  ledger.cold ? 0 : (prices.write - prices.read) * (costs.resent + frameChars + Math.max(0, ledger.cached - dropped));

/** @type {(accounts: Accounts, history: number) => number} */
export const priceOfRequest = ({ ledger, prices, costs }, history) =>
  prices.read * (costs.prompt + ledger.added + history);

/** @type {(accounts: Accounts, noteChars: number) => number} */
export const priceOfAsking = ({ ledger, prices }, noteChars) =>
  prices.output * ledger.patchChars + prices.write * (ledger.patchChars + PATCH_CALL_CHARS + noteChars);

/** @type {(accounts: Accounts, history: number) => number} */
export const priceOfDenial = (accounts, history) =>
  priceOfRequest(accounts, history) +
  accounts.prices.output * DENIED_CALL.output +
  accounts.prices.write * DENIED_CALL.chars;

/**
 * Whether the session would be within a cap if it paid a price, and ended with the coming request.
 * @type {(accounts: Accounts, history: number, price: number, cap: number) => boolean}
 */
export function staysUnderCap({ ledger, prices, costs }, history, price, cap) {
  const common = prices.read * (costs.prompt + ledger.cached) + prices.write * (history - ledger.cached);
  return (
    ledger.spent + common + prices.read * ledger.added + price <=
    cap * (ledger.uncut + common + prices.read * ledger.shed)
  );
}

/**
 * Books a part of history that the uncut session would not have.
 * @type {(accounts: Accounts, part: {output: number, chars: number}, isRequest: boolean) => void}
 */
function bookExtra({ ledger, prices, costs }, { output, chars }, isRequest) {
  ledger.spent += prices.output * output;
  ledger.uncut -= prices.write * chars + (isRequest ? prices.read * (costs.prompt + ledger.cached + ledger.shed) : 0);
  ledger.shed -= chars;
}

/** @param {Accounts} accounts */
export function bookDenial(accounts) {
  bookExtra(accounts, DENIED_CALL, true);
  accounts.ledger.wasDenied = true;
}

/**
 * Books a patch that we asked for. The model's own are on both sides.
 * @type {(accounts: Accounts, step: Entry, neededDenial: boolean) => void}
 */
export function bookAskedPatch(accounts, step, neededDenial) {
  const output = accounts.ledger.patchChars;
  const isAlone = step.size < output + PATCH_CALL_CHARS;
  bookExtra(accounts, { output, chars: output + PATCH_CALL_CHARS }, isAlone);
  Object.assign(accounts.ledger, { patchesAlone: isAlone, neededDenial });
}

/** @type {(accounts: Accounts, noteChars: number) => void} */
export function bookNote({ ledger, prices }, noteChars) {
  ledger.spent += (prices.write - prices.read) * noteChars;
  ledger.added += noteChars;
}

/** @type {(accounts: Accounts, dropped: Entry[], frameChars: number) => void} */
export function bookCut(accounts, dropped, frameChars) {
  const { ledger, prices } = accounts;
  const size = sentSize(dropped);
  ledger.spent += priceOfCut(accounts, size, frameChars);
  // What was never sent is dropped for nothing, and the uncut session writes it.
  ledger.uncut += ledger.cold ? 0 : (prices.write - prices.read) * Math.max(0, size - ledger.cached);
  Object.assign(ledger, {
    steps: ledger.steps - dropped.filter((entry) => entry.kind === "step").length,
    cached: Math.max(0, ledger.cached - size),
    shed: ledger.shed + size,
    added: frameChars,
    coldRent: 0,
    lastCut: ledger.requests,
  });
}
