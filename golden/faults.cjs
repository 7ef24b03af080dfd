// Loaded before a script, to give it the fault that FAULT names.
const fs = require("node:fs");

const { renameSync } = fs;
const fail = (code) => {
  throw Object.assign(new Error(code), { code });
};
let renames = 0;

fs.renameSync = (from, to) => {
  const first = to.endsWith("pending") && renames++ === 0;
  if (first && process.env.FAULT === "busy") fail("EPERM");
  if (first && process.env.FAULT === "stall") {
    fs.writeFileSync("stalled", "");
    while (!fs.existsSync("go on")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  }
  renameSync(from, to);
};

// Opening the stream makes the pipe non-blocking.
if (process.env.FAULT === "non-blocking") process.stdin.pause() && fs.writeFileSync("stalled", "");
