// Follows the same session with no cuts, request by request. Its context grows by what the real one grows, in the
// host's own tokens. Only the step before a cut, and what we have caused, are reckoned from characters.
import { contextSizeOf } from "./tokens.js";

const CHARS_PER_TOKEN = 4;

/** What the host's own summary is taken to be. */
const SUMMARY_TOKENS = 1500;

/** @param {number} chars */
const inTokens = (chars) => Math.round(chars / CHARS_PER_TOKEN);

/** @type {(marks: Mark[], kind: keyof Mark) => number} */
const sumOfMarks = (marks, kind) => marks.reduce((sum, mark) => sum + mark[kind], 0);

/**
 * How much of its last request the uncut session finds in the cache.
 * @type {(last: Gauge, request: Reported, isCut: boolean, cacheSeconds: number) => number}
 */
function cachedOf(last, { time, cacheRead }, isCut, cacheSeconds) {
  const mayHaveExpired = time - last.time > 1000 * cacheSeconds;
  // After a cut the real request says little of the cache.
  if (isCut) return last.caches && !mayHaveExpired ? last.uncut : cacheRead;
  const isCold = cacheRead === 0 || (mayHaveExpired && cacheRead < 0.9 * last.context);
  return isCold ? cacheRead : cacheRead + last.uncut - last.context;
}

/**
 * The tokens of a prompt, with its new part paid for in the way that a real request's was.
 * @type {(like: Reported, context: number, cached: number) => Omit<Tokens, "requests" | "output">}
 */
function promptLike(like, context, cached) {
  const cacheRead = Math.max(0, Math.min(cached, context));
  const input = Math.min(like.cacheWrite > 0 ? like.input : Infinity, context - cacheRead);
  return { input, cacheRead, cacheWrite: context - cacheRead - input };
}

/**
 * @param {Gauge | undefined} last
 * @param {Reported} request a main agent's
 * @param {{marks: Mark[], shed?: number, ownChars: number, limit: number, cacheSeconds: number}} [bounds] if its session
 *   is bounded. `shed` is what the session that it continues had saved in each request
 * @returns {Booking & {gauge: Gauge}}
 */
export function followRequest(last, request, bounds) {
  const context = contextSizeOf(request);
  const marks = bounds?.marks.filter(({ time }) => time > (last?.time ?? 0) && time <= request.time) ?? [];
  const cuts = Number(sumOfMarks(marks, "cuts") > 0);
  // A frame that drops nothing also reaches some hosts as a compaction.
  const isOurs = cuts > 0 || (bounds && last && context >= last.context);
  const compactions = Number(Boolean(request.compacted) && !isOurs);
  const gauge = {
    time: request.time,
    context,
    uncut: context,
    least: Math.min(context, last?.least ?? context),
    most: Math.max(context, last?.most ?? 0),
    caches: Boolean(last?.caches) || context > request.input,
    bounded: Boolean(bounds),
  };
  const time = new Date(request.time).toISOString();
  const point = { time, context, uncut: context, cuts: cuts || undefined, compactions: compactions || undefined };
  if (!bounds) return { gauge, spent: request, point };

  const own = inTokens(bounds.ownChars);
  const output = request.output - inTokens(sumOfMarks(marks, "output"));
  let size = context + ((!last && bounds.shed) || -own);
  let cached = request.cacheRead && request.cacheRead + size - context;
  let growth = 0;
  if (last && !compactions) {
    const before = last.bounded ? last : { ...last, uncut: last.context - own };
    growth = cuts > 0 ? inTokens(Math.max(...marks.map(({ unsent }) => unsent))) : context - last.context;
    size = before.uncut + growth - inTokens(sumOfMarks(marks, "chars"));
    cached = cachedOf(before, request, cuts > 0, bounds.cacheSeconds);
  }
  size = Math.max(0, size);
  const uncut = { requests: 1, ...promptLike(request, size, cached), output, compactions: 0 };
  // A request that only we caused would have read the same history once more.
  const spared = sumOfMarks(marks, "requests");
  uncut.requests -= spared;
  uncut[gauge.caches ? "cacheRead" : "input"] -= spared * (last?.uncut ?? 0);
  // The real session shows what fits, whatever is assumed of the window.
  if (size > Math.max(bounds.limit, gauge.most)) {
    // So far this was the summary's request. The real one follows it, with the summary and the newest step.
    size = gauge.least - own + SUMMARY_TOKENS + Math.max(0, growth);
    const after = promptLike(request, size, gauge.caches ? gauge.least - own : 0);
    for (const kind of /** @type {const} */ (["input", "cacheRead", "cacheWrite"])) uncut[kind] += after[kind];
    Object.assign(uncut, { requests: uncut.requests + 1, output: output + SUMMARY_TOKENS, compactions: 1 });
  }
  return { gauge: { ...gauge, uncut: size }, spent: request, uncut, point: { ...point, uncut: size } };
}
