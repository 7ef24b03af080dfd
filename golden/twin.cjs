// Answers the Go tests with the functions inside a generated script, a JSON line for a JSON line.
const fs = require("node:fs");
const readline = require("node:readline");

const source = fs.readFileSync(process.argv[2], "utf8").replace(/^serveMcp\(.*$/m, "");
const script = new Function(
  "require",
  `${source}; return { describeFields, findExample, validate, judgePatch, unwrapPatch, parseExact };`,
)(require);

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { schema, value, spec, state, patch } = JSON.parse(line);
  if (patch === undefined && spec)
    return console.log(JSON.stringify({ fields: script.describeFields(spec), example: script.findExample(spec) }));
  if (spec === undefined) return console.log(script.validate(schema, value).length === 0);
  console.log(JSON.stringify(script.judgePatch(spec, state, script.unwrapPatch(script.parseExact(patch)))));
});
