// Stands in for actions/github-script: runs the step's script against the drill's GitHub.
const fs = require("fs");
const { createRequire } = require("module");

const env = process.env;
const payload = JSON.parse(fs.readFileSync(env.GITHUB_EVENT_PATH, "utf8"));
const [owner, repo] = env.GITHUB_REPOSITORY.split("/");

function note(kind, detail) {
  fs.appendFileSync(`${env.DRILL_FOLDER}/notes`, `${kind}\t${env.DRILL_STEP}\t${detail}\n`);
}

// Returns the object, except that asking it for anything else stops the drill from judging.
function only(name, members) {
  return new Proxy(members, {
    get(target, key) {
      if (key in target || typeof key === "symbol" || key === "then") return target[key];
      note("unavailable", `${name}.${key}, which a drill cannot give. Use \`gh pr comment\``);
      throw new Error(`A drill cannot give ${name}.${key}.`);
    },
  });
}

async function request(route, parameters = {}) {
  const [method, pattern] = route.split(" ");
  const path = pattern.replace(/{(\w+)}/g, (_, name) => parameters[name]);
  const response = await fetch(env.GITHUB_API_URL + path, {
    method,
    headers: {
      authorization: `Bearer ${env.INPUT_GITHUB_TOKEN ?? env.DRILL_TOKEN}`,
      accept: parameters.mediaType?.format ?? "application/json",
    },
    body: method === "GET" ? undefined : JSON.stringify(parameters),
  });
  const isJson = response.headers.get("content-type") === "application/json";
  const data = isJson ? await response.json() : await response.text();
  if (!response.ok) throw Object.assign(new Error(data.message), { status: response.status });
  return { status: response.status, data };
}

function endpoint(method, path) {
  return (parameters) => request(`${method} /repos/{owner}/{repo}/${path}`, parameters);
}

async function paginate(source, parameters) {
  const answer = typeof source === "string" ? request(source, parameters) : source(parameters);
  return (await answer).data;
}

const issues = only("github.rest.issues", {
  listComments: endpoint("GET", "issues/{issue_number}/comments"),
  createComment: endpoint("POST", "issues/{issue_number}/comments"),
  updateComment: endpoint("PATCH", "issues/comments/{comment_id}"),
  deleteComment: endpoint("DELETE", "issues/comments/{comment_id}"),
});
const pulls = only("github.rest.pulls", {
  get: endpoint("GET", "pulls/{pull_number}"),
  createReview: endpoint("POST", "pulls/{pull_number}/reviews"),
});
const rest = only("github.rest", { issues, pulls });
const github = only("github", { rest, request, paginate, issues: undefined, pulls: undefined });

const context = {
  payload,
  repo: { owner, repo },
  issue: { owner, repo, number: payload.number },
  eventName: env.GITHUB_EVENT_NAME,
  sha: env.GITHUB_SHA,
  ref: env.GITHUB_REF,
  actor: env.GITHUB_ACTOR,
  workflow: env.GITHUB_WORKFLOW,
  runId: Number(env.GITHUB_RUN_ID),
  serverUrl: env.GITHUB_SERVER_URL,
};

function setFailed(message) {
  console.error(String(message));
  process.exitCode = 1;
}

function tellLaterSteps(file, name, value) {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  fs.appendFileSync(file, `${name}<<END_OF_VALUE\n${text}\nEND_OF_VALUE\n`);
}

const summary = new Proxy({}, { get: (_, key) => (key === "then" ? undefined : () => summary) });
const core = only("core", {
  setFailed,
  summary,
  setOutput: (name, value) => tellLaterSteps(env.GITHUB_OUTPUT, name, value),
  exportVariable: (name, value) => tellLaterSteps(env.GITHUB_ENV, name, value),
  debug: console.log,
  info: console.log,
  notice: console.log,
  warning: console.log,
  error: console.log,
});

async function main() {
  if (!env.INPUT_SCRIPT) throw new Error("github-script needs a `script:`.");
  const given = { github, octokit: github, context, core, exec: only("exec", {}) };
  given.require = createRequire(`${process.cwd()}/`);
  const AsyncFunction = (async () => {}).constructor;
  const script = new AsyncFunction(...Object.keys(given), env.INPUT_SCRIPT);
  const result = await script(...Object.values(given));
  const asText = env.INPUT_RESULT_ENCODING === "string";
  core.setOutput("result", asText ? String(result) : (JSON.stringify(result) ?? ""));
}

main().catch((error) => {
  if (error.code === "ENOENT") note("blank comment", "");
  setFailed(error);
});
