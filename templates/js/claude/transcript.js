import { FRAME_MARK } from "../bounded/frame.js";

/** What ends a turn so that it can be cut, and the prompt that takes it up again. */
export const PAUSE_TEXT = "(Cutting history; the task goes on.)";

export const CONTINUE_TEXT = "Continue the task.";

/** @param {string} text */
const isMachineMade = (text) =>
  text.startsWith(FRAME_MARK) ||
  text.includes(CONTINUE_TEXT) ||
  /^\s*<(?:command-|local-command-|task-notification|system-reminder)/.test(text);

/**
 * Groups Claude Code's messages into entries. A reply may come as several rows, and its results follow as more.
 * @param {JsonObject[]} messages
 * @returns {(Entry & {text: string, rows: JsonObject[]})[]}
 */
export function entriesOf(messages) {
  /** @type {ReturnType<typeof entriesOf>} */
  const entries = [];
  for (const row of messages) {
    if (row.role === "assistant" && row.text === PAUSE_TEXT) continue;
    const results = row.toolResults ?? [];
    let entry = entries.at(-1);
    const continues =
      entry?.kind === "step" && (row.role === "user" ? results.length > 0 : entry.rows.at(-1)?.role === "assistant");
    if (!entry || !continues) {
      const kind = row.role === "assistant" ? "step" : isMachineMade(row.text) ? "other" : "prompt";
      entry = { kind, id: `${row.text.length} ${row.text.slice(-100)}`, size: 0, text: "", rows: [] };
      entries.push(entry);
    }
    const calls = row.toolUses.map(
      (/** @type {JsonObject} */ use) => `${use.tool ?? use.name} ${JSON.stringify(use.input)}`,
    );
    const text = [row.text, ...calls, ...results.map((/** @type {JsonObject} */ result) => result.text)]
      .filter(Boolean)
      .join("\n");
    entry.id = results[0]?.tool_use_id ?? entry.id;
    entry.text += `${text}\n`;
    // A frame is not growth.
    entry.size += row.text.startsWith(FRAME_MARK) ? 0 : text.length;
    entry.rows.push(row);
  }
  return entries;
}
