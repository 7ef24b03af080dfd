// Runs generated scripts in one process, a JSON line for a JSON line. A script may be made to die at any change to the
// disk: from then on none of its changes happen, and nothing that it prints arrives.
const fs = require("node:fs");
const readline = require("node:readline");

const CHANGES = [
  "openSync",
  "writeFileSync",
  "renameSync",
  "linkSync",
  "unlinkSync",
  "mkdirSync",
  "rmdirSync",
  "rmSync",
];

/** No process has this id, so the locks of a script that has died are taken at once. */
const DEAD_PID = 2 ** 22 + 1;

const compiled = new Map();

function run({ Script, Input, Env, DiesAt }) {
  let [changes, printed] = [0, ""];
  const isDead = () => DiesAt > 0 && changes >= DiesAt;
  const input = [Buffer.from(`${JSON.stringify(Input)}\n`)];
  const disk = {
    ...fs,
    readvSync: (_, [buffer]) => input.pop()?.copy(buffer) ?? 0,
    writeSync(_, text) {
      printed += isDead() ? "" : text;
      return Buffer.byteLength(text);
    },
  };
  for (const name of CHANGES) {
    disk[name] = (...args) => {
      changes++;
      if (isDead()) throw new Error("killed");
      return fs[name](...args);
    };
  }
  const stdin = { on: () => stdin };
  const own = { ...process, pid: DEAD_PID, env: Env, stdin, exit() {} };
  const source = fs.readFileSync(Script, "utf8");
  if (!compiled.has(source)) compiled.set(source, new Function("require", "process", "setImmediate", source));
  compiled.get(source)(
    (name) => (name === "node:fs" ? disk : require(name)),
    own,
    () => {},
  );
  return { Printed: printed, Died: isDead() };
}

readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(run(JSON.parse(line)))));
