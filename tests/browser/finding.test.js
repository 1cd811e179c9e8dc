// Finding an operation, and keeping one's place.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pageOf, world } from "./support/world.js";

test("Back and a reload return to the same row, and an outage shows from there", async (t) => {
  const { page, server, submit, open, sees } = await world(t);
  await Promise.all(Array.from({ length: 145 }, (_, number) => submit(`item-${number}`, "blog")));
  await open("ops", "operations");
  const row = page.locator(".name > a").nth(40);
  for (const address of [/after/, /via/]) {
    await page.getByRole("link", { name: "Older" }).click();
    await page.waitForURL(address);
  }
  await page.getByRole("link", { name: "Newest" }).waitFor();
  await row.scrollIntoViewIfNeeded();
  const place = async () => [await row.textContent(), (await row.boundingBox())?.y];
  const before = await place();
  await row.click();
  await sees("Timeline");
  await page.goBack();
  assert.deepEqual(await place(), before);
  assert.ok(await row.evaluate((link) => link === document.activeElement));
  await page.reload();
  assert.deepEqual(await place(), before);

  await page.getByRole("link", { name: "Newer" }).click();
  await page.getByRole("link", { name: "Older" }).scrollIntoViewIfNeeded();
  assert.equal(await page.getByRole("link", { name: "Newest" }).count(), 0);
  await server.stop();
  const notice = await page.getByText("may be out of date").boundingBox();
  assert.ok(notice && notice.y >= 0 && (await page.evaluate(() => scrollY)) > 1000);
});

test("a filter as the column shows it, and an id without its caller, are found", async (t) => {
  const { page, server, submit, ask, open, sees, texts, showsState } = await world(t);
  await submit("a", "tracker");
  await submit("b", "blind");
  await ask("editor", "PUT", "b", { destination: "blind", content: { title: "Another" } });
  await open("ops", "operations?destination=tracker.create");
  assert.deepEqual(await texts(".name > a"), ["a"]);
  await page.goto(`${server.url}/#/operations/a`);
  await showsState("Saved");
  await page.goto(`${server.url}/#/operations/b`);
  await sees("Several callers have this id");
  await page.getByRole("link", { name: "editor" }).click();
  await sees("Another");
});

test("a redrawn page keeps the focus, and what was unfolded", async (t) => {
  const { page, submit, act, open, sees } = await world(t);
  await submit("a", "blog");
  await open("ops", pageOf("a"));
  await page.locator("summary.call").click();
  await act("editor", "a", "reject");
  await act("ops", "a", "retry");
  await sees("Retried by ops");
  assert.equal(await page.locator("[open] > summary.call:focus").count(), 1);
});

test("long names keep the table's shape, and large text on a phone does not scroll sideways", async (t) => {
  const { page, server, destination, submit, open, sees } = await world(t);
  destination.faults.push("drop");
  await submit("lost", "blind", {
    subject: "long".repeat(50),
    content: { title: "Wide ".repeat(60) },
  });
  await submit("post", "blog", { content: { title: "A", markdown: "Text.\n" } });
  await open("ops", "operations");
  const [row, cell] = [page.locator("tbody tr").last(), page.locator("td.caller").last()];
  assert.ok(((await row.boundingBox())?.height ?? Infinity) < 110);
  assert.ok(((await cell.boundingBox())?.width ?? 0) > 100);

  await page.setViewportSize({ width: 360, height: 700 });
  await page.evaluate(() => (document.documentElement.style.fontSize = "200%"));
  for (const [address, landmark] of /** @type {const} */ ([
    ["", "Unknown outcome"],
    ["operations", "long"],
    ["destinations", "After a lost answer"],
    [pageOf("lost"), "Was it applied?"],
    [pageOf("post"), "Rendered"],
  ])) {
    await page.goto(`${server.url}/#/${address}`);
    await sees(landmark);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, address);
  }
});
