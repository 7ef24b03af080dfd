import { reasonOf } from "../../lib/json.js";
import { bridge, copy, memory } from "./client.js";

/** @param {On} on */
export function registerCommand(on) {
  on("command.run", { command: "skill-state" }, async ($, e, next) => {
    if (copy.standsBy) return next(e);
    try {
      const creation = /^\s*new(?:\s+(.*?))?\s*$/.exec(e.args);
      if (creation && !memory.interactive)
        return { text: "new asks questions, so it needs a terminal; `skillstate spec new` takes flags." };
      return {
        text: creation ? await createDomain($, creation[1] ?? "") : await bridge($, "command", { line: e.args }),
      };
    } catch (error) {
      return { text: `Nothing changed: ${reasonOf(error)}` };
    }
  });
}

/**
 * `/skill-state new`: the six questions of `skillstate spec new`.
 * @param {Engine} $
 * @param {string} name
 */
async function createDomain($, name) {
  /** @type {Record<string, string>} */
  const answers = {};
  let text = "";
  for (const { id, header, question, typed, options } of /** @type {Wizard["questions"]} */ (
    await bridge($, "questions", { name })
  )) {
    const wording = typed ? `${question} (Or type ${typed}.)` : question;
    const choices = { header, options: options.map((option) => option.label) };
    answers[id] = await $.ui.ask(wording, choices);
    try {
      text = await bridge($, "draft", { name, answers });
    } catch (error) {
      answers[id] = await $.ui.ask(`${reasonOf(error)}. ${wording}`, choices);
      text = await bridge($, "draft", { name, answers });
    }
  }
  const { instructions, initialState, exemptTools, windowTurns, maxObservationChars = "none" } = JSON.parse(text);
  $.ui.log(`Procedure: ${instructions.replace(/\s+/g, " ")}`);
  $.ui.log(`Initial state: ${JSON.stringify(initialState)}`);
  $.ui.log(
    `Turns kept: ${windowTurns}; exempt tools: ${exemptTools.join(", ") || "none"}; result cap: ${maxObservationChars}`,
  );
  const choice = await $.ui.ask(`Write domains/${name}.json?`, {
    header: "Confirm",
    options: ["Write", "Write and start", "Cancel"],
  });
  if (choice !== "Write" && choice !== "Write and start") return "Cancelled; nothing was written.";
  await bridge($, "create", { name, text });
  const next =
    choice === "Write"
      ? `Begin with /skill-state start ${name}`
      : await bridge($, "command", { line: `start ${name}` });
  return `Wrote domains/${name}.json. ${next}`;
}
