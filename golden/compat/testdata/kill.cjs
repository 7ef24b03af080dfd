// Loaded before a script, to kill it before the change to the disk that KILL_AT numbers.
const fs = require("node:fs");

let left = Number(process.env.KILL_AT);

for (const name of ["writeFileSync", "renameSync", "linkSync", "mkdirSync", "unlinkSync", "rmdirSync", "rmSync"]) {
  const change = fs[name];
  fs[name] = (...args) => {
    if (--left === 0) process.kill(process.pid, "SIGKILL");
    return change(...args);
  };
}
