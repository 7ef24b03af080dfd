const MAX_MARKS = 200;

/** @type {(bounding: Bounding) => Omit<Mark, "time">} */
const countsOf = ({ cuts, ledger }) => ({ cuts, unsent: 0, chars: 0, output: 0, requests: 0, ...ledger?.caused });

/**
 * Notes when a change to a session's bounding cut history or added to it. The requests around it may be read much later.
 * @template T
 * @param {Bounding} bounding
 * @param {() => T} change
 */
export function withMark(bounding, change) {
  const before = countsOf(bounding);
  const result = change();
  const mark = countsOf(bounding);
  // An undo takes no mark back: the request that followed has shown its real context.
  for (const kind of /** @type {(keyof typeof mark)[]} */ (Object.keys(mark)))
    mark[kind] = Math.max(0, mark[kind] - before[kind]);
  if (Object.values(mark).some(Boolean))
    bounding.marks = [...(bounding.marks ?? []), { time: Date.now(), ...mark }].slice(-MAX_MARKS);
  return result;
}
