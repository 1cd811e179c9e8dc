// The example of docs/guides/assistant.md: an edit whose answer comes too late is retried.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { about, here, official, ONCEWARD, Place, SDK_1, SDKS, textOf, until } from "./support.js";

const LINE = "- pay invoice 42";
const SERVER = [
  process.execPath, here("slow-answers.js"), ...official("mcp-server-filesystem"), ".",
];
const append = (line) => ({
  path: "todo.md",
  edits: [{ oldText: "# Todo", newText: `# Todo\n${line}` }],
});

async function timeOut(t, sdk, command) {
  const place = new Place(t);
  place.write("todo.md", "# Todo\n");
  const session = await place.connect(sdk, place.stdio(sdk, command));
  const count = () => place.read("todo.md").split("invoice").length - 1;
  place.write("slow", "");
  await assert.rejects(session.call("edit_file", append(LINE), { timeout: 200 }), /timed out/i);
  await until(() => count() === 1, "the edit");
  return { ...session, place, count, speedUp: () => rmSync(join(place.folder, "slow")) };
}

for (const sdk of SDKS) {
  test(`${sdk.name}: without wrap, the retry adds the line twice`, async (t) => {
    const { call, count, speedUp } = await timeOut(t, sdk, SERVER);
    speedUp();
    await call("edit_file", append(LINE));
    assert.equal(count(), 2);
  });

  test(`${sdk.name}: with wrap, it adds the line once`, async (t) => {
    const { call, count, speedUp } = await timeOut(t, sdk, [ONCEWARD, "wrap", "--", ...SERVER]);
    const held = await call("edit_file", append("- settle invoice no. 42"));
    speedUp();
    const retry = await call("edit_file", append(LINE));
    assert.ok(held.isError);
    assert.deepEqual(about(retry), { id: about(held).held_by, state: "saved", replayed: true });
    assert.match(retry.structuredContent.content, /\+- pay invoice 42/);
    assert.equal(count(), 1);
  });
}

test("a person sees a wrapped call in the default ledger", async (t) => {
  const { place, speedUp } = await timeOut(t, SDK_1, [ONCEWARD, "wrap", "--", ...SERVER]);
  assert.match(place.run("list"), /in_flight.*edit_file/);
  speedUp();
  await until(() => /saved/.test(place.run("list")), "the answer");
});

test("the manual's lookup settles a write that was never answered", async (t) => {
  const place = new Place(t);
  const manual = readFileSync(here("../../docs/wrap.md"), "utf8");
  place.write("onceward.yaml", manual.match(/```yaml\n(wrap:[^`]*)```/)[1]);
  place.write("todo.md", "# Todo\n");
  const command = [ONCEWARD, "wrap", "--name", "files", "--", ...SERVER];
  const transport = place.stdio(SDK_1, command);
  const first = await place.connect(SDK_1, transport);
  const write = { path: join(place.folder, "todo.md"), content: `# Todo\n${LINE}\n` };
  place.write("slow", "");
  const lost = first.call("write_file", write);
  await until(() => place.read("todo.md").includes(LINE), "the write");
  process.kill(transport.pid, "SIGKILL");
  rmSync(join(place.folder, "slow"));
  await assert.rejects(lost);

  const { call } = await place.connect(SDK_1, place.stdio(SDK_1, command));
  const retry = await call("write_file", write);
  assert.equal(retry.isError, false, textOf(retry));
  assert.equal(about(retry).replayed, true);
  assert.equal(place.read("todo.md"), `# Todo\n${LINE}\n`);
});
