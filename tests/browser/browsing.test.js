// Signing in, the lists, and using the console with a keyboard, a phone or a screen reader.
/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { pageOf, world } from "./support/world.js";

test("the printed link signs in, and the first page is small and all our own", async (t) => {
  const { page, server, destination, submit, sees, press, showsState } = await world(t, {
    hasCallers: false,
  });
  await submit("a", "blog");
  /** @type {Promise<Buffer>[]} */
  const bodies = [];
  const origins = new Set();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  page.on(
    "response",
    (response) => response.url().includes("/v1/") || bodies.push(response.body()),
  );
  await page.goto(server.link);
  await page.getByRole("link", { name: /Review/ }).waitFor();
  assert.ok(Buffer.concat(await Promise.all(bodies)).length < 150_000);
  page.removeAllListeners("response");
  assert.equal(page.url(), `${server.url}/#/`);

  await press("Sign out");
  await page.getByRole("link", { name: /Review/ }).click();
  await sees("Sign in to decide");
  await page.goto(server.link);
  await page.getByRole("link", { name: /Review/ }).click();
  await press("Approve and send");
  await showsState("Saved");
  assert.deepEqual(destination.titles, ["a"]);
  assert.deepEqual([...origins], [server.url]);
});

test("a wrong token is explained, and a right one lasts only for its tab", async (t) => {
  const { page, server, open, sees } = await world(t);
  await page.goto(server.url);
  await page.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await sees("That token is not accepted");
  await open("ops");
  await page.reload();
  await sees("Nothing needs you");
  const other = await page.context().newPage();
  await other.goto(server.url);
  await other.getByLabel("Token").waitFor();
  assert.deepEqual(await page.context().cookies(), []);
});

test("the inbox fills by itself, oldest first, and says when it is out of date", async (t) => {
  const { page, server, destination, submit, open, sees } = await world(t);
  await open("ops");
  await sees("Nothing needs you");
  const busy = { status: 429, body: "later" };
  destination.faults.push("drop", busy, busy);
  await submit("lost", "blind");
  await submit("throttled", "blind");
  await submit("fine", "blind");
  await submit("post", "blog");
  await sees("Awaiting approval");
  assert.deepEqual(await page.locator(".need").allTextContents(), [
    "Unknown outcome",
    "Paused",
    "Awaiting approval",
  ]);
  await page.locator(".tally", { hasText: "3" }).waitFor();
  await server.stop();
  await sees("may be out of date");
  assert.equal(await page.locator(".need").count(), 3);
});

test("filters and pages are in the address", async (t) => {
  const { page, server, destination, submit, open, sees } = await world(t);
  destination.faults.push({ status: 403, body: "no" });
  await submit("refused", "blind");
  await Promise.all(Array.from({ length: 51 }, (_, number) => submit(`item-${number}`, "tracker")));
  const rows = page.locator("tbody tr");
  await open("ops", "operations");
  await page.getByRole("link", { name: "Older" }).click();
  await sees("refused");
  assert.equal(await rows.count(), 2);

  await page.getByLabel("Search").fill("item-4");
  await page.waitForURL(`${server.url}/#/operations?search=item-4`);
  await page.reload();
  await sees("item-49");
  assert.equal(await rows.count(), 11);
  await page.getByLabel("State").selectOption("denied");
  await sees("Nothing matches");

  await page.getByRole("link", { name: "Destinations" }).click();
  await sees("Standing denials");
  await sees("40 complete");
  await page.getByRole("link", { name: "1 recent operation" }).click();
  await sees("refused");
  assert.equal(await page.getByLabel("Destination", { exact: true }).inputValue(), "blind");
  await page.goto(`${server.url}/#/operations/nothing`);
  await sees("Not found");
});

test("the keyboard alone resolves an operation", async (t) => {
  const { page, destination, submit, open, sees, showsState } = await world(t);
  /** @param {string} selector */
  async function tabTo(selector) {
    await page.locator(selector).first().waitFor();
    for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
      assert.ok(presses < 20, `${selector} is out of reach`);
      await page.keyboard.press("Tab");
    }
  }
  destination.faults.push("drop");
  await submit("a", "blind");
  await open("ops");
  await tabTo(".inbox a");
  await submit("post", "blog");
  await sees("Awaiting approval"); // The list was redrawn, and must have kept the focus.
  await page.keyboard.press("Enter");
  await tabTo("[type=radio]");
  await page.keyboard.press("ArrowDown");
  await tabTo("textarea");
  await page.keyboard.type("Not there");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await showsState("Saved");
  assert.deepEqual(destination.titles, ["a"]);
});

/** @type {(page: Page) => Promise<void>} */
async function assertAccessible(page) {
  await page.evaluate(axe.source);
  /** @type {axe.AxeResults} */
  const { violations, passes } = await page.evaluate("axe.run({ preload: false })");
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${page.url()} ${id}: ${nodes[0]?.html}`),
    [],
  );
  const bar = await page.getByRole("banner").boundingBox();
  assert.ok(bar && bar.height < 110, "the bar has more than two rows");
  assert.ok(passes.some(({ id }) => id === "color-contrast"));
  assert.ok(
    await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
    `${page.url()} is too wide`,
  );
}

for (const [colorScheme, width] of /** @type {const} */ ([
  ["light", 1280],
  ["dark", 360],
])) {
  test(`axe finds no violation in any view: ${colorScheme}, ${width} pixels wide`, async (t) => {
    const { page, server, destination, submit, act, open, sees, press } = await world(t, {
      colorScheme,
      viewport: { width, height: 800 },
    });
    destination.faults.push("drop", "double", { status: 403, body: "no" });
    await submit("lost", "blind");
    await submit("twice", "tracker");
    await submit("refused", "tracker", { subject: "long".repeat(40) });
    await act("editor", "old", "approve", { version: (await submit("old", "blog")).version });
    await submit("new", "blog", { subject: "old" });
    destination.page = "<title>A</title><article><p>One.<p>Due.</article>";
    await submit("stale", "site", { content: { title: "A", markdown: "One.\n\nTwo.\n" } });

    await page.goto(server.url);
    await sees("Stay signed in");
    await assertAccessible(page);
    await open("ops");
    for (const [address, landmark] of /** @type {const} */ ([
      ["", "Duplicates"],
      ["articles", "Failed"],
      ["operations", "stale"],
      ["destinations", "Standing denials"],
      [pageOf("lost"), "Was it applied?"],
      [pageOf("stale"), "Readers get"],
      [pageOf("twice"), "to clean up"],
    ])) {
      await page.goto(`${server.url}/#/${address}`);
      await sees(landmark);
      await assertAccessible(page);
    }
    await press("Sign out");
    await open("editor", pageOf("new"));
    await sees("Approve and send");
    await assertAccessible(page);
  });
}
