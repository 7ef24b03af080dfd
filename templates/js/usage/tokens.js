export const TOKEN_KINDS = /** @type {const} */ (["requests", "input", "cacheRead", "cacheWrite", "output"]);

/** @type {(given: Partial<Tokens>) => Tokens} a host's figures, with 0 for whatever is no count */
export function tokensOf(given) {
  const tokens = { requests: 0, input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
  for (const kind of TOKEN_KINDS) if (isCount(given[kind])) tokens[kind] = Number(given[kind]);
  return tokens;
}

/** @param {unknown} value */
export const isCount = (value) => Number.isSafeInteger(value) && Number(value) >= 0;

/** @param {Tokens} tokens */
export const contextSizeOf = ({ input, cacheRead, cacheWrite }) => input + cacheRead + cacheWrite;

/** For an API whose input includes the cache's part. */
export const splitInput = (/** @type {number} */ whole, cacheRead = 0, cacheWrite = 0) => ({
  input: whole - cacheRead - cacheWrite,
  cacheRead,
  cacheWrite,
});

/** @type {(sum: Tokens, more: Tokens) => void} */
export function addUp(sum, more) {
  for (const kind of TOKEN_KINDS) sum[kind] += more[kind];
}
