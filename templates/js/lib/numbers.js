import { parseUnique } from "./json.js";

/** @param {string} literal */
const digitsOf = (literal) => literal.replace(/e.*|[-.]/gi, "").replace(/^0+|(?<!0)0+$/g, "");

/**
 * Whether a double would change a number that was written so. It is sure to keep 17 digits, and past 2^53 only 15.
 * @param {string} literal
 */
function losesDigits(literal) {
  const size = Math.abs(Number(literal));
  const digits = digitsOf(literal);
  const kept = size < 1e-307 || size === Infinity ? 0 : size >= 2 ** 53 ? 15 : 17;
  const lostFraction = size >= 2 ** 52 && size < 2 ** 53; // These doubles are whole numbers, of 16 digits.
  return (digits.length > kept || lostFraction) && digits !== digitsOf(size.toExponential());
}

/**
 * Whether a number may have lost digits before it came to us, as in a host's own parser.
 * @param {number} n
 */
export const isInexact = (n) =>
  !Number.isFinite(n) || (Math.abs(n) >= 2 ** 53 && digitsOf(n.toExponential()).length > 15);

/**
 * Whether the sum of two doubles would miss the true one by more than a fraction's usual rounding.
 * @type {(a: number, b: number) => boolean}
 */
export function isInexactSum(a, b) {
  const sum = a + b;
  return isInexact(sum) || (b !== 0 && sum === a) || Math.max(Math.abs(sum - a - b), Math.abs(sum - b - a)) >= 0.25;
}

/**
 * Rewrites the numbers of a JSON text that a double would change.
 * @param {string} text
 * @param {(literal: string) => string} replace
 */
export function replaceInexact(text, replace) {
  if (!/\d(?:[\d.]{15}|[eE][+-]?\d{3})/.test(text)) return text;
  let quoted = false;
  return text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') quoted = !quoted;
    const isNumber = !quoted && /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i.test(token);
    return isNumber && losesDigits(token) ? replace(token) : token;
  });
}

/**
 * parseUnique, except that a number that a double would change becomes Infinity, to be refused.
 * @param {string} text
 */
export const parseExact = (text) => parseUnique(replaceInexact(text, () => "1e999"));
