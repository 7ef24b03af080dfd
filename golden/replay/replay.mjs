// Plays workloads to the real cut rule and gate, and prices the requests. stdin has the spec and the cases.
import fs from "node:fs";
import { decideOnCut, noteCut, notePatch } from "../../templates/js/cuts/cut.js";
import { askingText, briefingText, frameText } from "../../templates/js/cuts/frame.js";
import { denialOf } from "../../templates/js/cuts/gate.js";
import { CLAUDE_COSTS, CLAUDE_TOOLS } from "../../templates/js/hosts/claude/adapter.js";
import { CODEX_RESETS } from "../../templates/js/hosts/codex/resets.js";
import { GEMINI_RESETS } from "../../templates/js/hosts/gemini/resets.js";
import { OPENCODE_COSTS, OPENCODE_TOOLS } from "../../templates/js/hosts/opencode/adapter.js";
import { PI_COSTS, PI_TOOLS } from "../../templates/js/hosts/pi/adapter.js";

// In bytes, as measured in the real hosts: what stays cached across a cut, what is sent anew, our own text in the first
// request, and what a work step and a patch take beside their content.
const HOSTS = {
  claude: {
    costs: CLAUDE_COSTS,
    tools: CLAUDE_TOOLS,
    kept: 50660,
    resent: 0,
    ours: 3850,
    step: 250,
    patch: 325,
    keepsOpening: true,
  },
  opencode1: {
    costs: OPENCODE_COSTS,
    tools: OPENCODE_TOOLS,
    kept: 31030,
    resent: 0,
    ours: 2700,
    step: 285,
    patch: 385,
  },
  opencode2: {
    costs: OPENCODE_COSTS,
    tools: OPENCODE_TOOLS,
    kept: 23070,
    resent: 0,
    ours: 2700,
    step: 258,
    patch: 355,
  },
  pi: {
    costs: PI_COSTS,
    tools: PI_TOOLS,
    kept: 5500,
    resent: 0,
    ours: 2200,
    step: 258,
    patch: 355,
  },
  codex: {
    costs: CODEX_RESETS.costs,
    tools: CODEX_RESETS.host.tools,
    kept: 43300,
    resent: 4200,
    ours: 3990,
    step: 505,
    patch: 600,
  },
  gemini: {
    costs: GEMINI_RESETS.costs,
    tools: GEMINI_RESETS.host.tools,
    kept: 47750,
    resent: 0,
    ours: 3200,
    step: 400,
    patch: 560,
  },
};

const CALL_BYTES = 60;

/** The requests of one session, and their cost. */
class Session {
  cost = 0;
  largest = 0;
  cached = [];
  /** Each block has `bytes`, and those that the rule sees have an `entry`. */
  blocks = [];

  constructor(prices, ...prefix) {
    this.prices = prices;
    this.blocks = prefix.map((bytes) => ({ bytes }));
  }

  send() {
    let shared = true;
    let size = 0;
    for (const [i, block] of this.blocks.entries()) {
      shared &&= this.cached[i] === block;
      this.cost += block.bytes * (shared ? this.prices.read : this.prices.write);
      size += block.bytes;
    }
    this.largest = Math.max(this.largest, size);
    this.cached = [...this.blocks];
  }

  add(kind, size, framing, output = 0) {
    this.cost += output * this.prices.output;
    this.blocks.push({ bytes: size + framing, entry: { kind, id: String(Session.ids++), size } });
  }

  static ids = 0;
}

/** Whether each model patches beside its next call. One that is denied patches instead of it, unless it never does. */
const MODELS = {
  asked: ({ asked }) => asked,
  eager: ({ asked, n }) => asked || n % 8 !== 7,
  fourth: ({ asked, n }) => asked || n % 4 === 3,
  denied: () => false,
  never: () => false,
};

/** @param {"plain" | "uncut" | "cut"} mode nothing of ours; the state with no bounding; bounded */
function play(spec, { host: name, workload, model, patch, state: fullState, freeOutput }, mode) {
  const host = HOSTS[name];
  const prices = { ...spec.prices, ...(freeOutput && { output: 0 }) };
  const session = new Session(prices, host.kept, host.resent, mode === "plain" ? 0 : host.ours);
  const bounding = {
    objective: "x".repeat(100),
    later: [],
    cuts: 0,
    droppedChars: 0,
    size: 0,
    base: 0,
    denials: [],
    yieldUntil: 0,
  };
  const note = askingText(host.tools.write);
  const totals = { denials: 0 };
  let stateChars = 0;
  let moment = "prompt";
  let cold = false;

  const opening = host.keepsOpening ? briefingText(spec, host.tools.write, true) : "";
  const frameChars = () =>
    frameText(spec, bounding, {
      state: spec.initialState,
      revision: 1,
      tool: host.tools.write,
      cwd: "",
      history: "",
      opening,
    }).length +
    stateChars +
    200;

  /** Sends a request, and says whether it asks for a patch. */
  function request() {
    const entries = session.blocks.flatMap((block) => block.entry ?? []);
    bounding.frameChars = frameChars();
    const decision = mode === "cut" ? decideOnCut(spec, host.costs, bounding, { entries, moment, note, cold }) : {};
    if (decision.keep !== undefined) {
      noteCut(spec, host.costs, bounding, { entries, keep: decision.keep, frameChars: bounding.frameChars });
      const kept = session.blocks.slice(session.blocks.findIndex((block) => block.entry === entries[decision.keep]));
      const ours = session.blocks[2];
      session.blocks = [
        session.blocks[0],
        ours.bytes && host.resent ? { ...session.blocks[1] } : session.blocks[1],
        ours,
      ];
      session.blocks.push({ bytes: bounding.frameChars + 60 }, ...kept);
    }
    if (decision.note) session.blocks.push({ bytes: note.length + 60 });
    if (cold) session.cached = [];
    session.send();
    [moment, cold] = ["step", false];
    return decision.note !== undefined;
  }

  function savePatch() {
    stateChars = Math.min(fullState, stateChars + patch);
    notePatch(bounding, patch);
  }

  /** Makes requests until a call is let through. */
  function work(size, n) {
    for (let wasDenied = false; ; ) {
      const asked = request();
      if (wasDenied && model !== "never") {
        savePatch();
        session.add("step", patch + 100, host.patch - 100, patch);
        wasDenied = false;
        continue;
      }
      const denial = mode === "cut" && denialOf(spec, bounding, { tool: "Bash", input: {} }, host.tools);
      const patches = mode !== "plain" && MODELS[model]({ asked, n });
      if (patches) savePatch();
      const [content, framing] = patches ? [patch + 100, host.patch - 100] : [0, 0];
      const result = denial ? denial.length : size;
      session.add(
        "step",
        CALL_BYTES + result + content,
        host.step - CALL_BYTES + framing,
        CALL_BYTES + (patches ? patch : 0),
      );
      if (!denial) return;
      totals.denials++;
      wasDenied = !patches;
    }
  }

  let n = 0;
  for (const { pause, steps } of workload) {
    session.add("prompt", 100, 50);
    [moment, cold] = ["prompt", pause];
    for (const size of steps) work(size, n++);
    request();
    session.add("step", 20, 50, 20);
  }
  return { ...totals, cost: session.cost, largest: session.largest, cuts: bounding.cuts };
}

const { spec, cases } = JSON.parse(fs.readFileSync(0, "utf8"));
const results = cases.map((one) =>
  Object.fromEntries(
    ["plain", "uncut", "cut"].map((mode) => [mode, play({ ...spec, prices: one.prices ?? spec.prices }, one, mode)]),
  ),
);
console.log(JSON.stringify(results));
