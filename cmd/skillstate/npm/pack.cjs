// Makes the npm tarballs of `make dist`: a launcher, and a package for each binary.
// Usage: node pack.cjs DIST VERSION GOOS/GOARCH...
// Each binary is in DIST/GOOS_GOARCH/.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const [dist, release, ...platforms] = process.argv.slice(2);

/**
 * Node's names, where they differ from Go's.
 * @type {Record<string, string>}
 */
const NODE_NAMES = { windows: "win32", amd64: "x64", 386: "ia32" };

// npm takes only a semantic version, and an untagged build is named by its commit.
const version =
  /^v?(\d+\.\d+\.\d+(?:-[\w.-]+)?)$/.exec(release)?.[1] ?? `0.0.0-g${release.replace(/[^a-z\d]+/gi, "-")}`;

/**
 * @param {{name: string} & Record<string, unknown>} manifest
 * @param {string[]} files
 * @returns {string} the tarball's name
 */
function pack(manifest, files) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "skillstate-npm-"));
  try {
    for (const file of [...files, path.join(__dirname, "../../../LICENSE")])
      fs.copyFileSync(file, path.join(folder, path.basename(file)));
    // These names are not ours in the registry, and `private` has npm refuse to publish them.
    const text = JSON.stringify({ ...manifest, version, license: "MIT", private: true }, null, 2);
    fs.writeFileSync(path.join(folder, "package.json"), `${text}\n`);
    const args = ["pack", "--loglevel=error", "--pack-destination", path.resolve(dist)];
    return execFileSync("npm", args, { cwd: folder, encoding: "utf8" }).trim();
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

const binaries = platforms.map((platform) => {
  const [system, cpu] = platform.split("/").map((word) => NODE_NAMES[word] ?? word);
  const name = `skillstate-${system}-${cpu}`;
  const binary = path.join(dist, platform.replace("/", "_"), system === "win32" ? "skillstate.exe" : "skillstate");
  // npm looks for such a file beside the launcher's tarball, so it never asks a registry for the name.
  return [name, `file:${pack({ name, os: [system], cpu: [cpu], preferUnplugged: true }, [binary])}`];
});

pack(
  {
    name: "skillstate",
    description: "Give a coding agent a validated state that survives compaction",
    bin: { skillstate: "launcher.cjs" },
    engines: { node: ">=20" },
    optionalDependencies: Object.fromEntries(binaries),
  },
  [path.join(__dirname, "launcher.cjs")],
);
