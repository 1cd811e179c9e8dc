// Decisions that meet a colleague, a mistake, a hold or a changed configuration.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CALLERS, pageOf, routeTo, world } from "./support/world.js";

/** Its first step makes the subject, and its second goes to that id. @param {string} url */
const wiki = (url) => {
  const create = { name: "create", creates: true, routes: [routeTo(`${url}/items`)] };
  const edit = { name: "edit", routes: [routeTo(`${url}/items/{{result.id}}/edits`)] };
  return { wiki: { intents: { write: { per_subject: "latest", steps: [create, edit] } } } };
};

test("a note outlasts a link and a colleague's decision, which the page names", async (t) => {
  const { page, submit, act, open, sees, press } = await world(t);
  await submit("a", "blog");
  await open("editor", pageOf("a"));
  await page.getByLabel("Note").fill("Checked the prices");
  await page.locator("#history").click();
  await sees("newest first");
  await page.goBack();
  assert.equal(await page.getByLabel("Note").inputValue(), "Checked the prices");

  await act("editor", "a", "reject", { note: "Too soon.\nAsk legal." });
  await press("Approve and send");
  await sees(/was refused.*Rejected by editor, .*: Too soon/);
  await sees("which is not recorded: Checked the prices");
  assert.equal(await page.locator(".story .note").last().innerText(), "Too soon.\nAsk legal.");
});

test("a mistyped id is refused by the lookup, and the form keeps all that was typed", async (t) => {
  const { page, destination, submit, open, sees, press, showsState } = await world(t);
  destination.faults.push("lose answer");
  destination.isLagging = true;
  await submit("a", "tracker");
  destination.isLagging = false;
  await open("ops", pageOf("a"));
  await page.getByLabel("It is there").check();
  await page.getByLabel("Its id there").fill("11");
  await page.getByLabel("Its url there").fill(`${destination.url}/items/1`);
  await page.getByLabel("What you saw").fill("It is in the list");
  await press("Resolve");
  await sees(`the lookup finds it with {"id":1}`);
  await sees("record it unchecked");
  await page.getByLabel("Its id there").fill("1");
  await press("Resolve");
  await showsState("Saved");
  assert.deepEqual(destination.titles, ["a"]);
});

test("an id that nothing could check is corrected, and its step is not sent again", async (t) => {
  const { page, destination, submit, act, open, sees, press } = await world(t, { more: wiki });
  destination.faults.push("lose answer", { status: 404, body: "no such item" });
  await submit("a", "wiki");
  await act("ops", "a", "resolve", {
    outcome: "applied",
    attempt: 1,
    note: "Seen",
    result: { id: 11, url: "u" },
  });
  await open("ops", pageOf("a"));
  await page.getByText("Correct the result").click();
  await page.getByLabel("Its id there").fill("1");
  await press("Correct it");
  await sees("The result of create corrected by ops");
  await submit("a", "wiki");
  await submit("b", "wiki", { subject: "a" });
  assert.deepEqual(destination.paths, [
    "/items",
    "/items/11/edits",
    "/items/1/edits",
    "/items/1/edits",
  ]);
});

test("after a restart with another plan and other roles, only what helps is offered", async (t) => {
  const { page, destination, submit, open, restart, sees, press, showsState } = await world(t);
  const busy = { status: 429, body: "later" };
  destination.faults.push(busy, busy);
  await submit("a", "blind");
  await open("ops", pageOf("a"));
  await page.getByRole("button", { name: "Resume" }).waitFor();
  // The page learns of the restart only after the click.
  await page.route(/\/v1\/(session|.*\/review)/, (route) => route.abort());
  await restart({
    callers: { ...CALLERS, ops: { ...CALLERS.ops, roles: ["operator", "approver"] } },
    more: (url) => ({
      blind: {
        target: url,
        intents: { create: { steps: [{ name: "create", routes: [routeTo(`${url}/v2`)] }] } },
      },
    }),
  });
  await press("Resume");
  await sees("It is still paused");
  await page.unrouteAll();
  await sees("approver, operator");
  await sees("Accept the changed plan?");
  assert.equal(await page.getByRole("button", { name: "Resume" }).count(), 0);
  await press("Accept and go on");
  await showsState("Saved");
  assert.equal(destination.paths.at(-1), "/v2");
});

test("two versions name each other, and what the server would refuse is not offered", async (t) => {
  const { page, submit, act, open, sees, press, showsState } = await world(t);
  await submit("old", "blog", { subject: "prices" });
  const { version } = await submit("new", "blog", { subject: "prices" });
  await open("editor");
  await sees("2 of 2 for this subject");
  await page.getByRole("link", { name: /1 of 2/ }).click();
  await sees(/A newer version is awaiting approval: new.*Approve that one instead/);
  await page.getByRole("link", { name: "new", exact: true }).click();
  await sees(/An older version.*ends that one as superseded/);

  await act("editor", "old", "reject");
  await act("editor", "new", "approve", { version });
  await press("Sign out");
  await open("ops", pageOf("old"));
  await showsState("Denied");
  assert.equal(await page.getByText("Retry…").count(), 0);
});

test(`"I cannot tell" says what it still holds, and the hold can be lifted there`, async (t) => {
  const { page, destination, submit, open, sees, press } = await world(t, { more: wiki });
  destination.faults.push("lose answer");
  await submit("a", "wiki");
  await open("ops", pageOf("a"));
  await page.getByLabel("I cannot tell").check();
  await page.getByLabel("What you saw").fill("The list is down");
  await press("Resolve");
  await sees("It still holds its subject");
  await assert.rejects(submit("b", "wiki", { subject: "a" }), /held/);
  await page.getByLabel("Its id there").fill("1");
  await page.getByLabel("Its url there").fill("u");
  await press("Adopt it");
  await sees("The subject is adopted");
  assert.equal(await page.getByText("It still holds").count(), 0);
  await submit("b", "wiki", { subject: "a" });
  assert.deepEqual(destination.paths, ["/items", "/items/1/edits"]);
});

test("several items are settled at once, but not one that has changed since it was ticked", async (t) => {
  const { page, destination, submit, act, open, sees, press } = await world(t);
  for (const id of ["a", "b", "c", "d"]) await submit(id, "blog");
  await open("editor");
  await press("Select all on this page");
  await page.getByLabel("Select d").uncheck();
  await press("Approve and send…");
  await act("editor", "b", "reject");
  await act("ops", "b", "retry");
  await press("Approve and send: 3 items");
  await sees("Recorded for 2 of 3 items");
  await sees("b was refused");
  await Promise.all([submit("a", "blog"), submit("c", "blog")]);
  assert.deepEqual(destination.titles.sort(), ["a", "c"]);
});

test("the second half of a double tap lands on nothing", async (t) => {
  const { page, submit, open, showsState } = await world(t);
  await submit("a", "blog");
  await page.clock.install();
  await open("editor", pageOf("a"));
  await showsState("Awaiting approval");
  await page.clock.pauseAt(Date.now() + 3_600_000);
  await page.getByRole("button", { name: "Approve and send" }).click();
  const box = await page.getByRole("link", { name: "Back to the inbox" }).boundingBox();
  assert.ok(box);
  await page.mouse.click(box.x + 5, box.y + 5);
  assert.equal(await page.evaluate(() => location.hash), `#/${pageOf("a")}`);
});
