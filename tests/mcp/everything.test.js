// The official "everything" server is put through one script, with and without wrap.
import assert from "node:assert/strict";
import { test } from "node:test";

import * as types from "@modelcontextprotocol/sdk/types.js";

import { official, ONCEWARD, Place, SDK_1, SDK_2, until } from "./support.js";

const SERVER = [...official("mcp-server-everything"), "stdio"];
const CAPABILITIES = { sampling: {}, elicitation: { form: {} }, roots: { listChanged: true } };
const QUESTIONS = [
  ["roots/list", types.ListRootsRequestSchema, { roots: [{ uri: "file:///notes", name: "n" }] }],
  ["elicitation/create", types.ElicitRequestSchema, { action: "accept", content: { name: "A" } }],
  ["sampling/createMessage", types.CreateMessageRequestSchema,
    { role: "assistant", model: "none", content: { type: "text", text: "A sample." } }],
];
const CALLS = {
  "echo": { message: `é\u2028\n"${"large ".repeat(300_000)}` },
  "get-env": {},
  "get-sum": { a: 0.1, b: "no number" },
  "get-tiny-image": {},
  "get-annotated-message": { messageType: "error", includeImage: true },
  "get-resource-links": { count: 2 },
  "get-structured-content": { location: "Chicago" },
  "get-roots-list": {},
  "trigger-sampling-request": { prompt: "Say something." },
  "trigger-elicitation-request": {},
  "gzip-file-as-resource": { name: "a.gz", data: "data:text/plain,hello" },
  "no-such-tool": {},
};

function clientOf(sdk, heard) {
  const client = sdk.client({ capabilities: CAPABILITIES });
  for (const [method, schema, answer] of QUESTIONS) {
    client.setRequestHandler(sdk === SDK_1 ? schema : method, (request) => {
      heard.add(`${method} ${JSON.stringify(request.params)}`);
      return answer;
    });
  }
  client.fallbackNotificationHandler = async ({ method }) => heard.add(method);
  return client;
}

async function script(place, sdk, command) {
  const heard = new Set();
  const transport = command instanceof URL ? new sdk.Http(command) : place.stdio(sdk, command);
  let stderr = "";
  transport.stderr?.on("data", (chunk) => (stderr += chunk));
  const { client, call } = await place.connect(sdk, transport, clientOf(sdk, heard));
  await until(() => heard.has("notifications/message"), "the log of the roots");

  const { resources } = await client.listResources();
  const { uri } = resources[0];
  const seen = {
    server: [client.getServerVersion(), client.getServerCapabilities(), client.getInstructions()],
    tools: (await client.listTools()).tools,
    resources,
    templates: await client.listResourceTemplates(),
    resource: await client.readResource({ uri }),
    missing: await client.readResource({ uri: "demo://missing" }).catch(String),
    subscription: await client.subscribeResource({ uri }),
    prompts: await client.listPrompts(),
    prompt: await client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } }),
    completion: await client.complete({
      ref: { type: "ref/prompt", name: "completable-prompt" },
      argument: { name: "department", value: "E" },
    }),
    level: await client.setLoggingLevel("debug"),
    ping: await client.ping(),
    results: {},
  };
  for (const [name, args] of Object.entries(CALLS)) seen.results[name] = await call(name, args);

  // The last notice comes with the result, and a client may drop it.
  const progress = [];
  seen.results.long = await call("trigger-long-running-operation", { duration: 1, steps: 4 },
    { onprogress: (notice) => progress.push(notice) });
  seen.progress = progress[0];
  seen.results.on = await call("toggle-subscriber-updates", {});
  await until(() => heard.has("notifications/resources/updated"), "an update");
  seen.results.off = await call("toggle-subscriber-updates", {});
  return { ...seen, heard: [...heard].sort(), stderr };
}

// Returns how many results were of operations.
function removeAdditions(seen) {
  assert.equal(seen.tools.pop().name, "onceward_status");
  for (const tool of seen.tools) delete tool.inputSchema.properties?.onceward_distinct_from;
  seen.stderr = seen.stderr.replace(/^\{.*"event":"concern".*\n/gm, "");
  const guarded = Object.values(seen.results).filter((result) => result._meta);
  for (const result of guarded) {
    assert.deepEqual(Object.keys(result._meta), ["onceward/operation"]);
    delete result._meta;
  }
  return guarded.length;
}

for (const sdk of [SDK_1, SDK_2]) {
  test(`${sdk.name}: wrap changes nothing but what it adds`, async (t) => {
    const place = new Place(t);
    const [direct, wrapped, allGuarded] = await Promise.all([
      script(place, sdk, SERVER),
      script(place, sdk, [ONCEWARD, "wrap", "--", ...SERVER]),
      script(place, sdk, [ONCEWARD, "wrap", "--name", "all", "--guard", "*", "--", ...SERVER]),
    ]);
    assert.ok(direct.stderr && direct.progress);
    assert.ok(direct.heard.includes("notifications/resources/list_changed"));
    assert.equal(removeAdditions(wrapped), 5);
    assert.equal(removeAdditions(allGuarded), Object.keys(direct.results).length);
    assert.deepEqual(wrapped, direct);
    assert.deepEqual(allGuarded, direct);
  });
}

// Behind `--url` the same calls are guarded twice, so the outer guard has a ledger of its own.
test("nor does hosting, nor wrap --url in front of that", async (t) => {
  const place = new Place(t);
  place.write("onceward.yaml", { servers: { all: { argv: SERVER }, far: { argv: SERVER } } });
  const url = await place.serve();
  const [direct, ...guarded] = await Promise.all([
    script(place, SDK_1, SERVER),
    script(place, SDK_1, new URL(`${url}/all`)),
    script(new Place(t), SDK_1, [ONCEWARD, "wrap", "--url", `${url}/far`]),
  ]);
  for (const seen of guarded) assert.equal(removeAdditions(seen), 5);
  for (const seen of [direct, ...guarded]) seen.stderr = seen.results["get-env"] = "differs";
  for (const seen of guarded) assert.deepEqual(seen, direct);
});
