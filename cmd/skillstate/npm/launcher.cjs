#!/usr/bin/env node
// Starts the skillstate binary, which npm has installed as an optional dependency for this platform.
const { spawn } = require("node:child_process");
const fs = require("node:fs");

const platform = `${process.platform}-${process.arch}`;
const name = `skillstate-${platform}`;

function findBinary() {
  try {
    return require.resolve(`${name}/skillstate${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    const { optionalDependencies } = JSON.parse(fs.readFileSync(`${__dirname}/package.json`, "utf8"));
    const tarball = optionalDependencies[name]?.replace("file:", "");
    console.error(
      tarball
        ? `skillstate: the binary for ${platform} is not installed; put ${tarball} beside the launcher's tarball, and install that again without --omit=optional`
        : `skillstate: no package was built for ${platform}; build one with make dist, or use go install`,
    );
    process.exit(1);
  }
}

// With this the binary notices when we are killed by a signal that cannot be passed on.
const env = { ...process.env, SKILLSTATE_LAUNCHER_PID: String(process.pid) };
const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit", env });
// The binary decides what a signal means: `run` writes its report first.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]))
  process.on(signal, () => child.kill(signal));
child.on("error", (error) => {
  console.error(`skillstate: ${error.message}`);
  process.exit(1);
});
child.on("exit", (status, signal) => {
  if (!signal) process.exit(status);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
