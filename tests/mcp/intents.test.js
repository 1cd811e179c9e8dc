// `onceward mcp` and /mcp, with each official client.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { listen } from "./http-server.js";
import { about, official, ONCEWARD, Place, SDK_1, SDKS, textOf, until } from "./support.js";

const TOKEN = "token-of-the-assistant";
const SCRIPT = 'echo "$1" >>notes; while [ -e slow ]; do sleep 0.02; done; echo \'{"n": 1}\'';
const intent = (route) => ({ intents: { add: { steps: [{ name: "add", routes: [route] }] } } });
const CONFIG = {
  callers: { assistant: { token: TOKEN, may: ["notes"] } },
  destinations: {
    notes: intent({
      name: "script",
      exec: { argv: ["sh", "-c", SCRIPT, "sh", "{{content.text}}"] },
      result: { number: "/n" },
    }),
    secrets: intent({ name: "script", exec: { argv: ["true"] } }),
  },
};

const TRANSPORTS = {
  stdio: (place, sdk) => place.stdio(sdk, [ONCEWARD, "mcp", "--caller", "assistant"]),
  HTTP: async (place, sdk) => new sdk.Http(await place.serve(),
    { requestInit: { headers: { Authorization: `Bearer ${TOKEN}` } } }),
};

for (const sdk of SDKS) {
  for (const [name, transport] of Object.entries(TRANSPORTS)) {
    test(`${sdk.name} over ${name}: a call that timed out is not done twice`, async (t) => {
      const place = new Place(t);
      place.write("onceward.yaml", CONFIG);
      const { tools, call } = await place.connect(sdk, await transport(place, sdk));
      assert.deepEqual(tools.map((tool) => tool.name),
        ["notes_add", "onceward_status", "onceward_resume", "onceward_list"]);
      assert.deepEqual(tools[0].inputSchema.properties.content.required, ["text"]);
      assert.ok(tools.every((tool) => tool.outputSchema && tool.annotations));

      // The client gives up at the first sign of progress.
      place.write("slow", "");
      const patience = new AbortController();
      await assert.rejects(call("notes_add", { content: { text: "milk" } },
        { signal: patience.signal, onprogress: () => patience.abort("timed out") }));
      await until(() => place.read("notes"), "the note");
      const { operations } = (await call("onceward_list", {})).structuredContent;
      assert.equal(operations[0].state, "in_flight");
      const status = ["status", operations[0].id, "--caller", "assistant", "--evidence", "--json"];
      await until(() => place.run(...status).includes("unheard"), "the cancellation");
      const held = await call("notes_add", { content: { text: "some milk" } });
      assert.ok(held.isError);
      assert.deepEqual(about(held), { held_by: operations[0].id });

      rmSync(join(place.folder, "slow"));
      const retry = await call("notes_add", { content: { text: "milk" } });
      assert.match(textOf(retry), /is saved\. Result: \{"number":1\}/);
      for (const tool of ["onceward_status", "onceward_resume"]) {
        const again = await call(tool, { id: operations[0].id });
        assert.deepEqual(again.structuredContent, retry.structuredContent);
      }
      await assert.rejects(call("secrets_add", { content: {} }), /Unknown tool/);
      assert.equal(place.read("notes"), "milk\n");
    });
  }
}

test("an official server is a route and a lookup", async (t) => {
  const place = new Place(t);
  const argv = [...official("mcp-server-filesystem"), "."];
  const write = { tool: "write_file", arguments: { path: "note", content: "{{content.text}}" } };
  const read = { tool: "read_text_file", arguments: { path: "note" } };
  const destination = intent({ name: "files", mcp: { argv, ...write }, result: { id: "/none" } });
  destination.intents.add.steps[0].lookup = {
    mcp: { argv, ...read },
    match: { "/content": "{{content.text}}" },
    result: { id: "/content" },
  };
  place.write("onceward.yaml", { destinations: { notes: destination } });
  const { call } = await place.connect(SDK_1, place.stdio(SDK_1, [ONCEWARD, "mcp"]));
  const record = (await call("notes_add", { content: { text: "milk" } })).structuredContent;
  assert.deepEqual(record.attempts.map((attempt) => attempt.verdict), ["unknown"]);
  assert.deepEqual([record.state, record.result], ["saved", { id: "milk" }]);
});

for (const [name, endsAt, changes, verdicts] of [
  ["reads its event stream, and ends the session", "", {}, ["applied"]],
  ["starts a new session after 404", "notifications/initialized", {}, ["not_sent", "applied"]],
  ["doubts a call that got 404", "tools/call", {}, ["unknown"]],
  ["repeats that call under a rule", "tools/call", { verdicts: { throttled: [404] } },
    ["throttled", "applied"]],
]) {
  test(`a route to an official HTTP server ${name}`, async (t) => {
    const place = new Place(t);
    const server = Object.assign(await listen(t), { endsAt });
    const mcp = { url: server.url, tool: "add", answer: "text" };
    const route = { name: "connector", mcp, result: { said: "/text" }, ...changes };
    place.write("onceward.yaml",
      { retry: { first_delay: "10ms" }, destinations: { notes: intent(route) } });
    const { call } = await place.connect(SDK_1, place.stdio(SDK_1, [ONCEWARD, "mcp"]));
    const record = (await call("notes_add", { content: {} })).structuredContent;
    const effects = Number(verdicts.includes("applied"));
    assert.deepEqual(record.attempts.map((attempt) => attempt.verdict), verdicts);
    assert.deepEqual([server.notes.length, server.sessions.size, server.deleted],
      [effects, verdicts.length, effects]);
    assert.equal(record.result?.said, effects ? "Added." : undefined);
  });
}
