// What a person reads before deciding: the article, what has changed, and why things stand so.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pageOf, routeTo, world } from "./support/world.js";

const DOT = `<svg xmlns="http://www.w3.org/2000/svg" width="12" height="12"><circle r="9"/></svg>`;

/** The built-in site, whose readers get the destination's page. @param {string} url */
const desk = (url) => ({
  desk: {
    recipe: "site",
    approval: { expires: "1h" },
    with: { content: "content", public: "public", url },
  },
});

test("the article is rendered with its pictures, and can run nothing and ask for nothing", async (t) => {
  const { page, destination, submit, open, texts } = await world(t, { more: desk });
  const away = `${destination.url}/away`;
  const markdown = `Some **bold** words and [a link](${away}).\n\n![A dot](dot.svg) ![Far](${away}.png)

<script>document.title = "ran"</script><link rel="preconnect" href="${away}">

<p style="display: none; background: url(${away})" onclick="fetch('${away}')">Small print</p>

<iframe src="${away}"></iframe>\n`;
  const files = { "dot.svg": { base64: btoa(DOT) } };
  await submit("a", "desk", { content: { title: "Tides", markdown, files } });
  destination.paths.length = 0;
  await open("editor", pageOf("a"));
  const frame = page.frameLocator("iframe");
  assert.equal(await frame.locator("strong").textContent(), "bold");
  assert.deepEqual(await texts(".article pre"), [markdown]);
  const picture = frame.getByAltText("A dot");
  assert.equal((await picture.boundingBox())?.width, 12);
  assert.equal(await frame.locator(".left-out").count(), 4);
  assert.equal(await frame.locator("script, link, iframe, [href], [style], [onclick]").count(), 0);
  await frame.getByText("Small print").click();
  await frame.getByText("a link").click();
  assert.deepEqual(destination.paths, []);
  assert.equal(await page.locator("iframe").getAttribute("sandbox"), "");
  assert.equal(await picture.evaluate(() => origin), "null");
});

test("the ladder of an unpublish shows that its check fails", async (t) => {
  const more = (/** @type {string} */ url) => ({
    desk: { ...desk(url).desk, approval: undefined },
  });
  const { page, destination, submit, open } = await world(t, { more });
  destination.page = "<title>Tides</title><article><p>At ten.</article>";
  await submit("a", "desk", {
    intent: "publish",
    content: { title: "Tides", markdown: "At ten.\n" },
  });
  await submit("b", "desk", { intent: "unpublish", subject: "a", content: {} });
  await open("ops", pageOf("b"));
  await page.locator(".ladder").waitFor();
  assert.deepEqual(await page.locator(".ladder > .bad").allTextContents(), [
    "ConfirmedA check fails",
  ]);
});

test("the articles are listed by title, with their last check and what waits", async (t) => {
  const { page, destination, submit, act, open, sees, texts } = await world(t, { more: desk });
  const content = { title: "Die Fähre nach Süden", markdown: "At ten.\n" };
  destination.page = `<title>${content.title}</title><article><p>At ten.</article>`;
  await submit("live", "site", { subject: "ferry", content });
  await submit("stale", "site", { content: { ...content, markdown: "At two.\n" } });
  const first = await submit("first", "desk", { subject: "ferry", content });
  await act("editor", "first", "approve", { version: first.version });
  await submit("next", "desk", {
    subject: "ferry",
    content: { title: "Later", markdown: "No.\n" },
  });

  await open("editor");
  assert.ok((await texts(".inbox h2")).includes("Later"));
  await page.getByRole("link", { name: "Articles" }).click();
  await sees("A newer one is awaiting approval");
  assert.deepEqual(await texts(".when .badge"), ["Failed", "Failed", "Passed"]);
  await page.getByRole("link", { name: "Operations" }).click();
  await page.getByLabel("Search").fill("SUDEN fähre");
  await page.getByRole("link", { name: "Later" }).waitFor({ state: "detached" });
  await page.waitForURL(/search=/);
  await page.reload();
  assert.deepEqual(await texts(".name > a"), Array(3).fill(content.title));
});

test("each changed word is marked, against the line that it came from", async (t) => {
  const { page, submit, act, open, texts } = await world(t);
  /** @type {(id: string, ...paragraphs: string[]) => ReturnType<typeof submit>} */
  const version = (id, ...paragraphs) =>
    submit(id, "blog", {
      subject: "ferry",
      content: { title: "A", text: paragraphs.join("\n\n") },
    });
  const old = await version(
    "old",
    "At 9:30 the ferry leaves, and a seat costs 4.50.",
    "The café opens on Monday.",
    "船は朝に出ます。",
  );
  await act("editor", "old", "approve", { version: old.version });
  await version(
    "new",
    "News first.",
    "At 9:45 the ferry leaves, and a seat costs 5.00.",
    "The café opens on Friday.",
    "船は夜に出ます。",
  );
  await open("editor", pageOf("new"));
  assert.deepEqual(await texts("del mark"), ["9:30", "4.50", "Monday", "朝"]);
  assert.deepEqual(await texts("ins mark"), ["9:45", "5.00", "Friday", "夜"]);
  assert.equal(await page.locator("del:has(mark) + ins:has(mark)").count(), 3);
});

test("a failed body check shows the part that differs, however late, or the link", async (t) => {
  const { page, server, destination, submit, open, sees, texts } = await world(t);
  const long = "It's a long way. ".repeat(200);
  destination.page = `<title>A</title><article><p>One.<p>${long.replaceAll("'", "’")}It costs 5.<p>See <a href="/old">this</a>.</article>`;
  /** @type {(id: string, price: number) => ReturnType<typeof submit>} */
  const send = (id, price) =>
    submit(id, "site", {
      content: { title: "A", markdown: `One.\n\n${long}It costs ${price}.\n\nSee [this](/new).\n` },
    });
  await Promise.all([send("late", 7), send("link", 5)]);
  await open("ops", pageOf("late"));
  assert.deepEqual(
    (await texts(".checks mark")).filter((word) => /\d/.test(word)),
    ["7", "5"],
  );
  await page.goto(`${server.url}/#/${pageOf("link")}`);
  await sees("Link: ");
  assert.deepEqual(await texts(".checks mark"), ["new", "old"]);
});

test("destinations say what follows a lost answer, and when, why and who was denied", async (t) => {
  const contract = { key: { scope: "shop", lifetime: "24h" } };
  /** @param {string} url */
  const more = (url) => {
    const routes = [
      { ...routeTo(url), contract },
      { ...routeTo(url), name: "spare" },
    ];
    return { shop: { intents: { order: { steps: [{ name: "order", routes }] } } } };
  };
  const { page, destination, submit, ask, open, sees, texts, showsState } = await world(t, {
    more,
  });
  const denial = { status: 403, body: `{"message": "The account is frozen"}` };
  destination.faults.push(denial, denial);
  await submit("mine", "shop", { subject: "" });
  await ask("editor", "PUT", "theirs", {
    destination: "blind",
    subject: "secret",
    content: { title: "A" },
  });
  await open("bot", "destinations");
  await sees(/resent safely if it went over api .*, and otherwise left to a person/);
  const [denials, ...others] = await texts(".denials");
  assert.match(denials ?? "", /mine, (just now|.* ago): .*The account is frozen/);
  assert.doesNotMatch(denials ?? "", /sha256/);
  assert.deepEqual(others, []);
  await page.getByRole("link", { name: "mine" }).first().click();
  await showsState("Denied");
});
