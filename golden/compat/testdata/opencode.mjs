// Plays OpenCode 1 to the plugin of the project in the working folder, and prints the last request.
// The first argument is the file of the session's messages, which outlasts the process as OpenCode's store does.
// Each other one is a prompt, a patch, or "work" for a shell call with 2 KB of output.
import fs from "node:fs";
import { pathToFileURL } from "node:url";

const [messagesFile, ...events] = process.argv.slice(2);
const sessionID = "opencode-1";
const history = fs.existsSync(messagesFile) ? JSON.parse(fs.readFileSync(messagesFile, "utf8")) : [];

// Node 20 takes a .js file for CommonJS. The copy must lie beside it, for the plugin finds the project by its own path.
const copy = ".opencode/plugins/skillstate.mjs";
fs.copyFileSync(".opencode/plugins/skillstate.js", copy);
const plugin = await import(pathToFileURL(copy));
fs.rmSync(copy);
const hooks = await plugin.default.server({ directory: ".", client: { session: { get: async () => ({}) } } });

const add = (role, part) => history.push({ info: { role, sessionID, id: `m${history.length}` }, parts: [part] });

async function request() {
  const messages = structuredClone(history);
  await hooks["experimental.chat.messages.transform"]({}, { messages });
  return messages;
}

async function finishStep(part) {
  add("assistant", part);
  const tokens = { input: 1, output: 10, cache: { read: 100 * history.length, write: 500 } };
  await hooks.event({
    event: { properties: { part: { type: "step-finish", sessionID, reason: "tool-calls", tokens } } },
  });
}

for (const event of events) {
  if (event === "work") {
    await request();
    await hooks["tool.execute.before"]({ sessionID, tool: "bash" }, { args: {} });
    const output = `output-${history.length}-${"0".repeat(2000)}`;
    await finishStep({ type: "tool", tool: "bash", state: { input: {}, output } });
  } else if (event.startsWith("{")) {
    await request();
    const output = await hooks.tool.skillstate_update.execute({ patch: event }, { sessionID });
    await finishStep({ type: "tool", tool: "skillstate_update", state: { input: { patch: event }, output } });
  } else {
    const part = { type: "text", text: event };
    await hooks["chat.message"]({ sessionID }, { parts: [part] });
    add("user", part);
  }
}
console.log(JSON.stringify(await request()));
fs.writeFileSync(messagesFile, JSON.stringify(history));
