/**
 * One step of a compiled pattern. It takes a character, or holds only at an anchor, or goes on at each of its
 * jumps. Jumps are relative, so that a repeat is just copies of the same steps.
 * @typedef {{takes?: (char: string) => boolean, anchor?: string, jumps: number[]}} PatternStep
 */

/**
 * Every step that a match could have come to, and a stand-in for the last character: "" for none, else "a" or " ".
 * @typedef {{places: number[], before: string, next: Map<string, PatternState>}} PatternState
 */

/** @typedef {{steps: PatternStep[], states: Map<string, PatternState>, cached: number}} PatternMatcher */

/** @type {Map<string, PatternMatcher>} */
const PATTERN_MATCHERS = new Map();

/** How many places and moves one pattern may remember. Some patterns have more states than memory could hold. */
const PATTERN_CACHE_LIMIT = 100_000;

/**
 * Whether a pattern matches anywhere in a text. RegExp backtracks, and can take years over one sentence. This follows
 * all ways through the pattern at once (Thompson's method), so its time is linear in the text.
 * @param {string} text
 * @param {string} pattern one that the check of the spec has accepted
 */
export function matchesPattern(text, pattern) {
  const matcher = PATTERN_MATCHERS.get(pattern) ?? { steps: compilePattern(pattern), states: new Map(), cached: 0 };
  PATTERN_MATCHERS.set(pattern, matcher);
  let state = patternState(matcher, [], "");
  for (const char of text) {
    const next = state.next.get(char) ?? moveInPattern(matcher, state, char);
    if (next === null) return true;
    state = next;
  }
  return moveInPattern(matcher, state, "") === null;
}

/**
 * @param {PatternMatcher} matcher
 * @param {PatternState} state
 * @param {string} char "" at the end of the text
 * @returns {PatternState | null} the state after char, or null if a match ends before it
 */
function moveInPattern(matcher, state, char) {
  const after = char && (/\w/.test(char) ? "a" : " ");
  const seen = new Uint8Array(matcher.steps.length);
  const places = [];
  // A match may begin at any character, so the first step is always open.
  const open = [0, ...state.places];
  for (let place = open.pop(); place !== undefined; place = open.pop()) {
    if (place === matcher.steps.length) return null;
    if (seen[place]) continue;
    seen[place] = 1;
    const { takes, anchor, jumps } = matcher.steps[place];
    if (char && takes?.(char)) places.push(place + 1);
    if (!anchor || anchorHolds(anchor, state.before, after)) for (const jump of jumps) open.push(place + jump);
  }
  if (matcher.cached++ > PATTERN_CACHE_LIMIT) {
    matcher.states.clear();
    matcher.cached = 0;
  }
  places.sort((a, b) => a - b);
  const next = patternState(matcher, places, after);
  state.next.set(char, next);
  return next;
}

/** @type {(anchor: string, before: string, after: string) => boolean} */
function anchorHolds(anchor, before, after) {
  if (anchor === "^") return before === "";
  if (anchor === "$") return after === "";
  const atBoundary = (before === "a") !== (after === "a");
  return anchor === "\\b" ? atBoundary : !atBoundary;
}

/** @type {(matcher: PatternMatcher, places: number[], before: string) => PatternState} */
function patternState(matcher, places, before) {
  const key = before + places.join();
  let state = matcher.states.get(key);
  if (!state) {
    state = { places, before, next: new Map() };
    matcher.states.set(key, state);
    matcher.cached += places.length;
  }
  return state;
}

/** A class, an escape, the start of a group, a repeat, or any one character. */
const PATTERN_TOKEN = /\[(?:\\.|[^\\\]])*\]|\\(?:[pP]\{\w+\}|x..|u....|.)|\(\?:|(?:[*+?]|\{[\d,]+\})\??|./gsu;

/**
 * @param {string} pattern
 * @returns {PatternStep[]} a match is a way from the first step to just past the last
 */
function compilePattern(pattern) {
  /** @type {PatternStep[][][][]} the open groups: each a list of choices, and each of those a list of terms */
  const groups = [[[]]];
  for (const token of pattern.match(PATTERN_TOKEN) ?? []) {
    const closed = token === ")" ? groups.pop() : undefined;
    const choices = groups[groups.length - 1];
    const terms = choices[choices.length - 1];
    if (closed) terms.push(choiceSteps(closed));
    else if (token[0] === "(") groups.push([[]]);
    else if (token === "|") choices.push([]);
    else if ("*+?{".includes(token[0])) terms.push(repeatSteps(terms.pop() ?? [], token));
    else if (["^", "$", "\\b", "\\B"].includes(token)) terms.push([patternStep([1], token)]);
    else terms.push([patternStep([], undefined, characterTest(token))]);
  }
  return choiceSteps(groups[0]);
}

/** @type {(jumps: number[], anchor?: string, takes?: PatternStep["takes"]) => PatternStep} */
const patternStep = (jumps, anchor, takes) => ({ jumps, anchor, takes });

/**
 * @param {PatternStep[][][]} choices
 * @returns {PatternStep[]}
 */
function choiceSteps(choices) {
  const bodies = choices.map((terms) => terms.flat());
  if (bodies.length === 1) return bodies[0];
  const end = bodies.reduce((sum, body) => sum + body.length + 1, 1);
  const steps = [patternStep([])];
  for (const body of bodies) {
    steps[0].jumps.push(steps.length);
    for (const step of body) steps.push(step);
    steps.push(patternStep([end - steps.length]));
  }
  return steps;
}

/**
 * Lazy and greedy are alike here, since only the verdict counts.
 * @param {PatternStep[]} body
 * @param {string} token
 * @returns {PatternStep[]}
 */
function repeatSteps(body, token) {
  const bounds = { "*": "0,", "+": "1,", "?": "0,1" }[token[0]] ?? token.slice(1, token.indexOf("}"));
  const [least, most = least] = bounds.split(",").map((bound) => (bound === "" ? Infinity : Number(bound)));
  const parts = Array(least).fill(body);
  if (most === Infinity) {
    if (least === 0) parts.push(patternStep([1, body.length + 2]), body);
    parts.push(patternStep([1, -body.length]));
  } else {
    for (let left = most - least; left > 0; left--) parts.push(patternStep([1, left * (body.length + 1)]), body);
  }
  return parts.flat();
}

/**
 * @param {string} token a literal, an escape, a class or the dot
 * @returns {(char: string) => boolean}
 */
function characterTest(token) {
  // The u flag refuses needless escapes such as \- and \:, which people write and Go takes.
  const strict = token.replace(/\\([^A-Za-z0-9])/g, (_, char) => `\\u{${char.charCodeAt(0).toString(16)}}`);
  const native = new RegExp(strict, "u");
  // Each of a repeat's copies asks about the same character.
  let asked = "";
  let verdict = false;
  return (char) => {
    if (char !== asked) verdict = native.test(char);
    asked = char;
    return verdict;
  };
}
