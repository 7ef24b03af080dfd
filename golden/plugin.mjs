// Plays OpenCode 1 to the generated plugin. Each argument is an event; the last request is printed, with the denials.
import { pathToFileURL } from "node:url";

const plugin = await import(pathToFileURL(".opencode/plugins/skillstate.mjs"));
const hooks = await plugin.default.server({ directory: ".", client: { session: { get: async () => ({}) } } });
const sessionID = "s1";
const history = [];
let denials = 0;

const add = (role, ...parts) => history.push({ info: { role, sessionID, id: `m${history.length}` }, parts });

const argumentsOf = (event) => (event.includes('"patch":') ? JSON.parse(event) : { patch: event });

async function request() {
  const messages = structuredClone(history);
  await hooks["experimental.chat.messages.transform"]({}, { messages });
  return messages;
}

for (const event of process.argv.slice(2)) {
  if (event === "odd") {
    add("narrator", {});
  } else if (event.startsWith("[")) {
    add("user", ...JSON.parse(event));
  } else if (event === "work" || event.startsWith("{")) {
    await request();
    let output = `output-${history.length}-${"0".repeat(2000)}`;
    if (event === "work")
      await hooks["tool.execute.before"]({ sessionID, tool: "bash" }, { args: {} }).catch(() => denials++);
    else output = await hooks.tool.skillstate_update.execute(argumentsOf(event), { sessionID });
    add("assistant", { type: "tool", tool: "bash", state: { input: {}, output } });
  } else {
    const part = { type: "text", text: event };
    await hooks["chat.message"]({ sessionID }, { parts: [part] });
    add("user", part);
  }
}
console.log(JSON.stringify({ denials, request: await request() }));
