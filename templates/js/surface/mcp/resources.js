import { currentState } from "../../state/read.js";
import { specSummary, summarize } from "./summary.js";

/** @type {{uri: string, name: string, read(task: Task): unknown}[]} */
export const RESOURCES = [
  { uri: "skillstate://state", name: "state", read: (task) => ({ version: 1, state: currentState(task) }) },
  { uri: "skillstate://spec", name: "spec", read: (task) => specSummary(task.spec) },
  { uri: "skillstate://summary", name: "summary", read: (task) => summarize(currentState(task)) },
];
