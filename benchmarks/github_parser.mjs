// Reads a JSON list of workflows, and prints the first error that GitHub's own parser finds in each.
// .ci/install-programs bundles this as the program github-parser.
import { readFileSync } from "node:fs";
import { convertWorkflowTemplate, NoOperationTraceWriter, parseWorkflow } from "@actions/workflow-parser";

async function firstError(content) {
  const { context, value } = parseWorkflow({ name: "w.yml", content }, new NoOperationTraceWriter());
  const template = value && (await convertWorkflowTemplate(context, value));
  return context.errors.getErrors()[0]?.message ?? template?.errors?.[0]?.Message ?? "";
}

const workflows = JSON.parse(readFileSync(0, "utf8"));
Promise.all(workflows.map((text) => firstError(text).catch(String))).then((errors) =>
  console.log(JSON.stringify(errors)),
);
