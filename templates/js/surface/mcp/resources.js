import { currentState } from "../../state/read.js";
import { specSummary, summarize } from "./summary.js";

/** @type {{uri: string, name: string, read(store: Store): unknown}[]} */
export const RESOURCES = [
  { uri: "skillstate://state", name: "state", read: (store) => ({ version: 1, state: currentState(store) }) },
  { uri: "skillstate://spec", name: "spec", read: (store) => specSummary(store.task.spec) },
  { uri: "skillstate://summary", name: "summary", read: (store) => summarize(currentState(store)) },
];
