import { clip } from "../lib/text.js";

export const STATE_LEAD = "Current skill state (JSON): ";

/**
 * The state as the model reads it. Past the room that there is, it keeps whole fields and names the rest.
 * @param {JsonObject} state
 * @param {string | undefined} path of the state file, if there is one
 * @param {ToolNames} tools
 * @param {(text: string) => number} size
 * @param {number} room
 * @returns {FittedState}
 */
export function stateText(state, path, tools, size, room) {
  const advice = `This is the saved state of the task, newer than any earlier copy. Change it with ${tools.write}.`;
  const whole = `${STATE_LEAD}${JSON.stringify(state)}\n${advice}`;
  if (size(whole) <= room) return { text: whole, leftOut: [] };

  const costs = Object.keys(state).map((key) => ({ key, cost: size(JSON.stringify([key, state[key]])) }));
  const namesRoom = 1000;
  let left = room - namesRoom - size(path ?? "") - 400;
  const omitted = new Set();
  for (const { key, cost } of costs.sort((a, b) => a.cost - b.cost)) {
    left -= cost;
    if (left < 0) omitted.add(key);
  }
  const kept = Object.fromEntries(Object.entries(state).filter(([key]) => !omitted.has(key)));
  const names = clip([...omitted].join(", "), size, namesRoom);
  const text = `${STATE_LEAD}${JSON.stringify(kept)}\n${advice}\nLeft out for size, but still in the state: ${names}. Read them with ${tools.read}${path ? `, or in ${path}` : ""}.`;
  return { text, leftOut: [...omitted] };
}
