package bundle_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/skillstate/skillstate/internal/bundle"
	"github.com/skillstate/skillstate/templates"
)

func TestRefusals(t *testing.T) {
	const b = "export const one = 1;\nconst own = () => escape;\nexport const two = () => own;\nimport os from 'os';\nexport const eol = os.EOL;"
	for _, c := range [][2]string{
		{"console.log(1);", "a top-level statement"},
		{"const x = () => {}\n(1)", "3: a top-level statement"},
		{"const x = 1 const y = 2", "expected a semicolon"},
		{"const _ = main();", "nothing uses"},
		{"import './b.js';", "side effects"},
		{"import x from 'left-pad';", "neither a part"},
		{"import x from './b.js';", "only named exports"},
		{"import * as x from './b.js';", "only named exports"},
		{"import { x } from '../x.js';", "outside js/"},
		{"import { x } from './b.js' with { type: 'json' };", "attributes"},
		{"import { own } from './b.js';", "js/b.js does not export own"},
		{"import { x } from './gone.js';", "cannot read js/gone.js"},
		{"export { x } from './a.js';", "circle"},
		{"export default 1;", "default export"},
		{"export { main as default };", "default export"},
		{"export * from './b.js';", "export *"},
		{"export { y };", "not declared"},
		{"const x = [await 1];", "top-level await"},
		{"const x = () => import.meta.url;", "no import.meta"},
		{"const x = () => import('./b.js');", "import()"},
		{"const x = () => eval('one');", "eval"},
		{"const x = () => this;", "this here"},
		{"const x = 1, module = 2;", "CommonJS has a module"},
		{"function x() {\n\n", "never closed"},
		{"}", "closes nothing"},
		{"const x = (1];", "expected )"},
		{"const x = `\n\n", "never ends"},
		{"const x = 'a\n';", "never ends"},
		{"const x = /a\n/;", "never ends"},
		{"/* x", "never ends"},
		{"const \\u0078 = 1;", "not understood"},
		{"const main = 1;", "declared twice"},
		{"import { two } from './b.js'; const own = two, x = own;", "also declared at js/b.js:2"},
		{"import { two } from './b.js'; const escape = two, x = escape;", "hide the global that js/b.js:2"},
		{"import { eol } from './b.js'; const x = eol + os;", "js/b.js:4: os would hide"},
		{"import { one as uno } from './b.js'; const x = (one) => uno;", "a local name hides"},
		{"import { one } from './b.js'; const x = () => one++;", "cannot be assigned"},
		{"import { one } from './b.js'; const x = () => ({ one } = {});", "cannot be assigned"},
	} {
		_, err := bundle.New(parts("a.js", "export const main = () => x;\n"+c[0], "b.js", b)).CommonJS("a.js:main")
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
		b := bundle.New(parts("a.js", text, "b.js", "/** @type {0} */\nexport const B = 0;", "c.js", ""))
		if got := must(t)(b.CommonJS("a.js:main")); got != want {
			t.Errorf("got\n%s", got)
		}
		if !b.Loaded("b.js") || b.Loaded("c.js") {
			t.Error("only a.js and b.js have been read")
		}
	}
}

func TestSplit(t *testing.T) {
	b := bundle.New(parts("a.js", `import os from "os";
let count = 0;
const inner = () => os.EOL;
const shared = () => inner();
const copied = 1;
export const bump = () => ++count;
export const core = () => shared();
export const leaf = () => [shared(), copied];
export const last = () => [shared(), copied];
export const read = () => count;`))
	chunk := func(file string, leaf bool, names ...string) bundle.Chunk {
		for i := range names {
			names[i] = "a.js:" + names[i]
		}
		return bundle.Chunk{File: file, Entries: names, Leaf: leaf}
	}
	r, err := b.Split([]bundle.Chunk{
		chunk("core.cjs", false, "core"), chunk("leaf.cjs", true, "leaf", "inner", "bump"), chunk("last.cjs", false, "last", "read"),
	})
	if err != nil {
		t.Fatal(err)
	}
	link := must(t)(r.Link(".", "a.js:last", "a.js:inner", "a.js:core"))
	if want := "const { core, inner } = require(\"./core.cjs\");\nconst { last } = require(\"./last.cjs\");"; link != want {
		t.Errorf("got %s", link)
	}
	files := map[string]string{"stub.cjs": link + "\nexports.main = () => [last()[1], inner() === core()];"}
	for name, exports := range map[string]string{"core.cjs": "core, inner, shared", "leaf.cjs": "bump, leaf", "last.cjs": "last, read"} {
		code := r.Code(name)
		if files[name] = code; !strings.HasSuffix(code, "module.exports = { "+exports+" };") || strings.Contains(code, "const shared") != (name == "core.cjs") {
			t.Errorf("%s is\n%s", name, code)
		}
	}
	if got := runAll(t, files)["stub.cjs"]; got != "[ 1, true ]" {
		t.Errorf("the stub gives %s", got)
	}
	_, twoCopies := r.Link("../x", "a.js:bump", "a.js:read")
	_, noEntry := r.Link("../x", "a.js:copied")
	_, sharedLet := b.Split([]bundle.Chunk{chunk("a.cjs", false, "bump"), chunk("b.cjs", false, "read")})
	for _, err := range []error{twoCopies, noEntry, sharedLet} {
		if !fileAndLine.MatchString(fmt.Sprint(err)) {
			t.Errorf("got %v, want a refusal", err)
		}
	}
}

func TestConcurrentCallsAgree(t *testing.T) {
	shared := bundle.New(templates.FS())
	var work sync.WaitGroup
	for _, entry := range realEntries(t, templates.FS()) {
		work.Go(func() {
			want, _ := bundle.New(templates.FS()).CommonJS(entry)
			if got, err := shared.CommonJS(entry); err != nil || got != want {
				t.Errorf("%s differs: %v", entry, err)
			}
		})
	}
	work.Wait()
}

func FuzzAnyTextGivesCodeOrAnError(f *testing.F) {
	for _, source := range validCases(f) {
		f.Add(string(source["js/a.js"].Data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := bundle.New(parts("a.js", text)).CommonJS("a.js:main"); err != nil && !strings.HasPrefix(err.Error(), "js/a.js:") {
			t.Error(err)
		}
	})
}

func BenchmarkEveryScript(b *testing.B) {
	entries := realEntries(b, templates.FS())
	for b.Loop() {
		bundler := bundle.New(templates.FS())
		for _, entry := range entries {
			must(b)(bundler.CommonJS(entry))
		}
	}
}
