// Each decision, from the click to the effects at the destination.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pageOf, world } from "./support/world.js";

test("an approval sends the version that is shown, once", async (t) => {
  const { page, destination, submit, act, open, sees, showsState } = await world(t);
  const old = await submit("old", "blog", { subject: "prices", content: { title: "It costs 5" } });
  await act("editor", "old", "approve", { version: old.version });
  const { version } = await submit("new", "blog", {
    subject: "prices",
    content: { title: "It costs 7" },
  });
  await open("editor");
  await page.getByRole("link", { name: /prices/ }).click();
  await sees(`${destination.url}`);
  assert.equal(await page.locator(".version").textContent(), version);
  assert.deepEqual(await page.locator("del mark, ins mark").allTextContents(), ["5", "7"]);
  assert.deepEqual(destination.titles, ["It costs 5"]);

  await page.getByRole("button", { name: "Approve and send" }).dblclick();
  await showsState("Saved");
  await sees("Approved by editor");
  assert.equal(
    await page.getByRole("link", { name: "Open the result" }).getAttribute("href"),
    `${destination.url}/items/2`,
  );
  assert.deepEqual(destination.titles, ["It costs 5", "It costs 7"]);
  await page.getByRole("link", { name: "Back to the inbox" }).click();
  await sees("Nothing needs you");
});

test("a rejection sends nothing, and its caller gets the note", async (t) => {
  const { page, destination, submit, open, press, showsState } = await world(t);
  await submit("a", "blog");
  await open("editor", pageOf("a"));
  await page.getByLabel("Note").fill("Too soon");
  await press("Reject");
  await showsState("Denied");
  assert.match((await submit("a", "blog")).summary, /editor: Too soon/);
  assert.deepEqual(destination.effects, []);
});

test("content that was rejected says so under a new id", async (t) => {
  const { submit, act, open, sees } = await world(t);
  await submit("a", "blog");
  await act("editor", "a", "reject", { note: "Too soon" });
  await submit("b", "blog", { content: { title: "a" } });
  await open("editor", pageOf("b"));
  await sees(/editor rejected this content.*Too soon/);
});

test("a tool call that would get around a denial waits in the inbox", async (t) => {
  const { page, server, open, sees, press } = await world(t);
  const text = "From Monday the ferry leaves every hour.";
  server.callDeniedTool("publish", { text });
  server.callDeniedTool("run_workflow", { input: text, audience: "everyone" });
  await open("editor");
  await page.getByRole("link", { name: /the ferry leaves/ }).click();
  await sees("which was denied");
  await sees("audience");
  await press("Approve and send");
  await sees("It is sent when its client calls again");
});

test("resolving as applied needs a note and the result, and sends nothing", async (t) => {
  const { page, destination, submit, open, sees, press, showsState } = await world(t);
  destination.faults.push("lose answer");
  await submit("a", "blind");
  await open("ops", pageOf("a"));
  await sees(String(destination.effects[0]?.key));
  await page.getByLabel("It is there").check();
  await page.getByLabel("Its id there").fill("1");
  await page.getByLabel("Its url there").fill(`${destination.url}/items/1`);
  await page.getByLabel("What you saw").fill("  ");
  await press("Resolve");
  assert.equal(await page.locator("textarea:invalid:focus").count(), 1);

  await page.getByLabel("What you saw").fill("Item 1 has the key");
  await press("Resolve");
  await showsState("Saved");
  assert.deepEqual((await submit("a", "blind")).result, {
    id: 1,
    url: `${destination.url}/items/1`,
  });
  assert.deepEqual(destination.titles, ["a"]);
});

for (const [choice, state, titles] of /** @type {const} */ ([
  ["It is certainly not there", "Saved", ["a"]],
  ["I cannot tell", "Abandoned", []],
])) {
  test(`"${choice}" leads to ${state}`, async (t) => {
    const { page, destination, submit, open, press, showsState } = await world(t);
    destination.faults.push("drop");
    await submit("a", "blind");
    await open("ops", pageOf("a"));
    await page.getByLabel(choice).check();
    await page.getByLabel("What you saw").fill("I looked");
    await press("Resolve");
    await showsState(state);
    await submit("a", "blind");
    assert.deepEqual(destination.titles, titles);
  });
}

for (const { key, name } of [
  { key: "aGk+/w==", name: "aGk+/w==" },
  { key: "order#42", name: "key~" },
]) {
  test(`a proxy's key ${key} leads to its page, and can be resolved`, async (t) => {
    const { page, destination, server, open, press, showsState } = await world(t);
    const proxy = await server.startProxy(destination.url);
    const headers = { "Idempotency-Key": key };
    const post = () => fetch(`${proxy.url}/items`, { method: "POST", headers, body: "{}" });
    try {
      destination.faults.push("drop");
      assert.equal((await post()).status, 504);
      await open("ops");
      await page.getByRole("link", { name }).click();
      await page.getByLabel("It is certainly not there").check();
      await page.getByLabel("What you saw").fill("I looked");
      await press("Resolve");
      await showsState("Failed");
      assert.equal((await post()).status, 200);
      assert.equal(destination.effects.length, 1);
    } finally {
      await proxy.stop();
    }
  });
}

test("a resolution on a stale view is refused, and the view is refreshed", async (t) => {
  const { page, destination, submit, act, open, sees, press } = await world(t);
  destination.faults.push("drop", "lose answer");
  await submit("a", "blind");
  await open("ops", pageOf("a"));
  await page.getByLabel("It is certainly not there").check();
  await page.getByLabel("What you saw").fill("Not in the list");
  await act("ops", "a", "resolve", { outcome: "not_applied", attempt: 1, note: "A colleague" });
  await sees("This operation has changed");

  await press("Resolve");
  await sees("Your decision was refused");
  await sees("Sent 2 times");
  assert.equal(await page.getByLabel("What you saw").inputValue(), "Not in the list");
  assert.equal(await page.locator(":checked").count(), 0);
  assert.deepEqual(destination.titles, ["a"]);
});

test("an approval that has not seen a colleague's rejection is refused", async (t) => {
  const { destination, submit, act, open, sees, press, showsState } = await world(t);
  await submit("a", "blog");
  await open("editor", pageOf("a"));
  await showsState("Awaiting approval");
  await act("editor", "a", "reject", { note: "Legal says no" });
  await act("ops", "a", "retry");
  await press("Approve and send");
  await sees("Your decision was refused");
  await sees("Legal says no");
  assert.deepEqual(destination.effects, []);
});

test("a caller without the role is told why, and has no form", async (t) => {
  const { page, server, destination, submit, ask, open, sees, press } = await world(t);
  destination.faults.push("drop");
  await submit("lost", "blind");
  await submit("post", "blog");
  await ask("editor", "PUT", "own", {
    destination: "blog",
    subject: "own",
    content: { title: "Mine" },
  });
  const decisions = page.getByRole("button", { name: /Approve|Resolve/ });

  await open("bot", pageOf("post"));
  await sees("Only an approver may approve");
  assert.equal(await decisions.count(), 0);
  await page.goto(`${server.url}/#/operations/own?caller=editor`);
  await sees("Only an approver or an operator may name another");
  await press("Sign out");

  await open("editor", "operations/own");
  await sees("Nobody approves with the token that submitted");
  assert.equal(await decisions.count(), 0);
  await page.goto(`${server.url}/#/${pageOf("lost")}`);
  await sees("Only an operator may resolve");
  assert.equal(await decisions.count(), 0);
  assert.deepEqual(destination.effects, []);
});

test("duplicates stay in the inbox until they are dealt with", async (t) => {
  const { page, destination, submit, open, sees, press } = await world(t);
  destination.faults.push("double");
  await submit("a", "tracker");
  await open("ops");
  await page.getByRole("link", { name: /Duplicates/ }).click();
  await sees(`${destination.url}/items/2`);
  await press("Mark as dealt with");
  await page.getByRole("link", { name: "Back to the inbox" }).click();
  await sees("Nothing needs you");
  assert.deepEqual(destination.titles, ["a", "a"]);
});

test("a failed check shows both blocks, and resuming sends nothing again", async (t) => {
  const { page, destination, submit, open, press, showsState } = await world(t);
  destination.page = "<title>Prices</title><article><p>Hello.<p>It costs 5 a month.</article>";
  await submit("a", "site", {
    content: { title: "Prices", markdown: "Hello.\n\nIt costs 7 a month.\n" },
  });
  await open("ops", pageOf("a"));
  await showsState("Saved");
  assert.deepEqual(await page.locator(".checks figure").allTextContents(), [
    "ReviewedIt costs 7 a month.",
    "Readers getIt costs 5 a month.",
  ]);
  destination.page = destination.page.replace("5", "7");
  await press("Resume");
  await showsState("Confirmed");
  assert.deepEqual(destination.titles, ["Prices"]);
});
