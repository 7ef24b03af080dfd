// Runs every hook, every tool or every operation of the bridge in one process, since starting Node for each would
// take minutes. Before each it puts the link LINK back, which a write may have replaced.
const fs = require("node:fs");
const path = require("node:path");
const { EventEmitter } = require("node:events");

process.exit = () => {};

function relink() {
  const { LINK, TARGET } = process.env;
  if (!LINK) return;
  fs.rmSync(LINK, { recursive: true, force: true });
  fs.mkdirSync(path.dirname(LINK), { recursive: true });
  fs.symlinkSync(TARGET, LINK);
}

const answers = [];

function run(script, payload) {
  relink();
  const input = [Buffer.from(`${JSON.stringify(payload)}\n`)];
  const readvSync = (_, [buffer]) => input.pop()?.copy(buffer) ?? 0;
  const writeSync = (fd, text) => answers.push(text) && fs.writeSync(fd, text);
  const load = (name) => (name === "node:fs" ? { ...fs, readvSync, writeSync } : require(name));
  new Function("require", "__filename", fs.readFileSync(script, "utf8"))(load, path.resolve(script));
  if (input.length > 0) throw new Error(`${script} has not read its input`);
}

function hooks() {
  const patch = { state_patch: { log: { $append: ["hook"] } } };
  const ending = { transcript_path: "s1.jsonl", last_assistant_message: JSON.stringify(patch) };
  const payload = { session_id: "s1", tool_response: patch, ...ending };
  for (const dir of [".claude/hooks/skillstate", ".codex/hooks/skillstate"]) {
    for (const name of fs.readdirSync(dir).filter((file) => file.endsWith(".cjs") && file !== "mcp-server.cjs")) {
      const message = { id: `${Math.random()}`, usage: { input_tokens: 1 } };
      fs.appendFileSync("s1.jsonl", `${JSON.stringify({ type: "assistant", timestamp: new Date(), message })}\n`);
      for (const agent_id of [undefined, "sub"]) run(`${dir}/${name}`, { ...payload, agent_id });
    }
  }
}

function bridge() {
  const entries = ["a", "b", "c", "d", "e"].map((id) => ({ kind: "step", id, size: 9000, text: id }));
  const request = {
    session: "s1",
    line: "start",
    text: "go",
    args: { patch: { log: { $append: ["bridge"] } } },
    entries,
    moment: "step",
  };
  for (const operation of ["command", "sync", "prompt", "gate", "update", "check", "cut"])
    run(".claude/skills/skill-state/bridge.cjs", { ...request, operation, call: { tool: "Bash", input: {} } });
}

function tools() {
  const stdin = new EventEmitter();
  Object.defineProperty(process, "stdin", { value: stdin });
  run(".claude/hooks/skillstate/mcp-server.cjs", {});
  const ask = (method, params) => {
    relink();
    stdin.emit("data", Buffer.from(`${JSON.stringify({ id: 1, method, params })}\n`));
    return JSON.parse(answers.at(-1)).result;
  };
  const values = { patch: { goal: "tool" }, status: "failed", agent: "sub" };
  for (const { name, inputSchema } of ask("tools/list").tools) {
    const args = Object.fromEntries((inputSchema.required ?? []).map((key) => [key, values[key]]));
    ask("tools/call", { name, arguments: args });
    ask("tools/call", { name, arguments: { ...args, agent: "sub" } });
  }
  for (const args of [
    {},
    { agent: "sub" },
    { skill: "review", patch: {} },
    { done: "d", patch: {} },
    { task: "t" },
    { done: "t is done" },
    { done: "main is done" },
    {},
  ])
    ask("tools/call", { name: "state.patch", arguments: { patch: values.patch, _session: "s2", ...args } });
  for (const { uri } of ask("resources/list").resources) ask("resources/read", { uri });
}

({ hooks, bridge, tools })[process.argv[2]]();
