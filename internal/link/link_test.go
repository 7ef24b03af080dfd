package link_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillstate/skillstate/internal/link"
	"github.com/skillstate/skillstate/templates"
)

func TestRefusals(t *testing.T) {
	const b = "export const one = 1;\nconst own = () => escape;\nexport const two = () => own;\nimport os from 'node:os';\nexport const eol = os.EOL;"
	for _, c := range [][2]string{
		{"console.log(1);", "a top-level statement"},
		{"const x = 1; const y = 2", "a second top-level statement"},
		{"const x = 1\n  export const y = 2", "a second top-level statement"},
		{"export\nconst x = 1", "as it is laid out"},
		{"const x = 1 const y = 2", "unexpected const"},
		{"import fs from 'fs';", "neither a part"},
		{"const _ = main();", "nothing uses"},
		{"const _ = (main.x = 1);", "nothing uses"},
		{"const _ = new Map();", "nothing uses"},
		{"import './b.js';", "side effects"},
		{"import x from 'left-pad';", "neither a part"},
		{"import x from './b.js';", "another name"},
		{"import * as x from './b.js';", "another name"},
		{"import { x } from '../x.js';", "neither a part"},
		{"import { x } from './b.js' with { type: 'json' };", "neither a part"},
		{"import { own } from './b.js';", "js/b.js does not export own"},
		{"import { x } from './gone.js';", "cannot read js/gone.js"},
		{"export { x } from './a.js';", "only what it declares"},
		{"export default 1;", "only what it declares"},
		{"export { main as default };", "only what it declares"},
		{"export * from './b.js';", "only what it declares"},
		{"export { y };", "not declared"},
		{"const x = [await 1];", "top-level await"},
		{"const x = () => import.meta.url;", "no import.meta"},
		{"const x = () => import('./b.js');", "import()"},
		{"const x = () => eval('one');", "eval"},
		{"const x = 1, module = 2;", "CommonJS has a module"},
		{"function x() {\n\n", "3: unexpected"},
		{"}", "unexpected }"},
		{"const x = (1];", "unexpected ]"},
		{"const x = `\n\n", "unterminated"},
		{"const x = 'a\n';", "unterminated"},
		{"/* x", "unexpected EOF"},
		{"const main = 1;", "declared twice"},
		{"import { two } from './b.js';\nconst own = two, x = own;", "3: own means something else at js/b.js:2"},
		{"import { two } from './b.js';\nconst escape = two, x = escape;", "3: escape means something else at js/b.js:2"},
		{"import { eol } from './b.js';\nconst x = eol + os;", "3: os means something else at js/b.js:5"},
		{"import { one as uno } from './b.js';", "another name"},
	} {
		_, err := link.New(parts("a.js", "export const main = () => x;\n"+c[0], "b.js", b)).CommonJS("a.js:main")
		got := fmt.Sprint(err)
		if !fileAndLine.MatchString(got) || !strings.Contains(got, c[1]) || !strings.Contains(c[1], ": ") && !strings.HasPrefix(got, "js/a.js:2: ") {
			t.Errorf("%s: got %s, want %q", c[0], got, c[1])
		}
	}
}

func TestOutput(t *testing.T) {
	const a = `import fs from "node:fs";
import { B } from "./b.js";

// A note on the file.

/** @typedef {{a: 1}} T what it is */
const key = 1;
const ONE = 1;
const TWO = 2 // Two.

/**
 * Prose, with me@type.org in it.
 * @param {{a: string,
 *   b: number}} x what it is,
 *   at length
 * @returns {void}
 */
export function main(x) {
  /** @type {T[]} the open groups */
  const y = [.../** @type {T} */ (x.key), { key: "key fs" }]; // key
  /** @type {T} */
  const z = (/** @type {T} */ key) => key + ONE + TWO + B; /** @type {T} */
  /**
   * One.
   *
   * Two.
   * @template T
   */
  return [y, z];
}
`
	const want = `"use strict";

// ---- b.js ----

const B = 0;

// ---- a.js ----

const ONE = 1;
const TWO = 2; // Two.

/** Prose, with me@type.org in it. */
function main(x) {
  /** the open groups */
  const y = [...(x.key), { key: "key fs" }]; // key
  const z = (key) => key + ONE + TWO + B;
  /**
   * One.
   *
   * Two.
   */
  return [y, z];
}`
	for _, text := range []string{a, "\ufeff" + strings.ReplaceAll(a, "\n", "\r\n")} {
		b := link.New(parts("a.js", text, "b.js", "/** @type {0} */\nexport const B = 0;"))
		if got := must(t)(b.CommonJS("a.js:main")); got != want {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestSplit(t *testing.T) {
	b := link.New(parts("a.js", `import os from "node:os";
let count = 0;
const inner = () => os.EOL;
const shared = () => inner();
const copied = 1;
export const bump = () => ++count;
export const core = () => shared();
export const leaf = () => [shared(), copied];
export const last = () => [shared(), copied];
export const read = () => count;`))
	chunk := func(file string, leaf bool, names ...string) link.Chunk {
		for i := range names {
			names[i] = "a.js:" + names[i]
		}
		return link.Chunk{File: file, Entries: names, Leaf: leaf}
	}
	r, err := b.Split([]link.Chunk{
		chunk("core.cjs", false, "core"), chunk("leaf.cjs", true, "leaf", "inner", "bump"), chunk("last.cjs", false, "last"),
	})
	if err != nil {
		t.Fatal(err)
	}
	lines := must(t)(r.Link(".", "a.js:last", "a.js:inner", "a.js:core"))
	if want := "const { core, inner } = require(\"./core.cjs\");\nconst { last } = require(\"./last.cjs\");"; lines != want {
		t.Errorf("got %s", lines)
	}
	files := map[string]string{"stub.cjs": lines + "\nexports.main = () => [last()[1], inner() === core()];"}
	for name, exports := range map[string]string{"core.cjs": "core, inner, shared", "leaf.cjs": "bump, leaf", "last.cjs": "last"} {
		code := r.Code(name)
		if files[name] = code; !strings.HasSuffix(code, "module.exports = { "+exports+" };") || strings.Contains(code, "const shared") != (name == "core.cjs") {
			t.Errorf("%s is\n%s", name, code)
		}
	}
	if got := runAll(t, files)["stub.cjs"]; got != "[ 1, true ]" {
		t.Errorf("the stub gives %s", got)
	}
	_, twoCopies := b.Split([]link.Chunk{chunk("a.cjs", true, "bump"), chunk("b.cjs", false, "read")})
	_, noEntry := r.Link("../x", "a.js:copied")
	_, sharedLet := b.Split([]link.Chunk{chunk("a.cjs", false, "bump"), chunk("b.cjs", false, "read")})
	for _, err := range []error{twoCopies, noEntry, sharedLet} {
		if !fileAndLine.MatchString(fmt.Sprint(err)) {
			t.Errorf("got %v, want a refusal", err)
		}
	}
}

func FuzzAnyTextGivesCodeOrAnError(f *testing.F) {
	for _, source := range validCases(f) {
		f.Add(string(source["js/a.js"].Data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := link.New(parts("a.js", text)).CommonJS("a.js:main"); err != nil && !strings.HasPrefix(err.Error(), "js/a.js:") {
			t.Error(err)
		}
	})
}

func BenchmarkEveryScript(b *testing.B) {
	entries := realEntries(b, templates.FS())
	for b.Loop() {
		linker := link.New(templates.FS())
		for _, entry := range entries {
			must(b)(linker.CommonJS(entry))
		}
	}
}
