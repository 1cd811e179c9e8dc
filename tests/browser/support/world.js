// What one test has: a destination, a server, and a page that fails the test if its script does.
/** @import { TestContext } from "node:test" */
/** @import { Browser, BrowserContextOptions } from "playwright-core" */
/** @import { Fields, Operation } from "../../../src/doors/assets/console/types" */
import assert from "node:assert/strict";
import { after } from "node:test";
import { launchBrowser } from "./browser.js";
import { Destination } from "./destination.js";
import { startOnceward } from "./program.js";

const PATIENCE_MS = 60_000;

const browser = await launchBrowser();
after(() => browser.close());

/** @type {(caller: string) => string} */
const tokenOf = (caller) => `${caller}-token-0123456789abcdef`;

export const CALLERS = {
  bot: { token: tokenOf("bot"), may: ["*"] },
  editor: { token: tokenOf("editor"), may: ["*"], roles: ["approver"] },
  ops: { token: tokenOf("ops"), roles: ["operator"] },
};

const result = { id: "/id", url: "/url" };

/** @param {string} url */
export const routeTo = (url) => ({
  name: "api",
  http: { url, json: { title: "{{content.title}}", key: "{{op.key}}" } },
  result,
});

/** @typedef {{hasCallers?: boolean, callers?: Fields, more?: (url: string) => Fields}} Setting `more` gives destinations. */

/** @type {(url: string, setting: Setting) => object} */
function configuration(url, { hasCallers = true, callers = CALLERS, more }) {
  const step = { name: "create", routes: [routeTo(`${url}/items`)] };
  const lookup = {
    http: { url: `${url}/items` },
    items: "",
    match: { "/key": "{{op.key}}" },
    result,
  };
  const article = { url: `${url}/post/`, origin: url, skip: ["canonical", "listing"] };
  return {
    retry: { attempts: 2, first_delay: "50ms", max_delay: "100ms", patience: "300ms" },
    callers: hasCallers ? callers : undefined,
    destinations: {
      blog: {
        approval: { expires: "1h" },
        target: url,
        intents: { publish: { per_subject: "latest", steps: [step] } },
      },
      blind: { target: url, intents: { create: { steps: [step] } } },
      tracker: { intents: { create: { steps: [{ ...step, lookup }] } } },
      site: { intents: { publish: { steps: [step], verify: { article } } } },
      ...more?.(url),
    },
  };
}

/** @type {(context: Awaited<ReturnType<Browser["newContext"]>>) => string[]} */
function complaintsIn(context) {
  /** @type {string[]} */
  const complaints = [];
  context.on("weberror", (error) => complaints.push(String(error.error())));
  context.on("console", (message) => {
    // No fault of the page: a refusal by the API, or Playwright's script in an article's frame.
    const isExpected = /^(Failed to load resource|Blocked script execution in 'blob:)/;
    if (message.type() === "error" && !isExpected.test(message.text()))
      complaints.push(message.text());
  });
  return complaints;
}

/**
 * @param {TestContext} test
 * @param {Setting & BrowserContextOptions} [options]
 */
export async function world(test, { hasCallers = true, more, ...options } = {}) {
  const destination = await new Destination().listen();
  const server = await startOnceward(
    ["serve", "--listen", "127.0.0.1:0"],
    configuration(destination.url, { hasCallers, more }),
  );
  const context = await browser.newContext(options);
  context.setDefaultTimeout(PATIENCE_MS);
  const complaints = complaintsIn(context);
  const page = await context.newPage();
  test.after(async () => {
    await context.close();
    await server.stop().finally(() => destination.close());
    assert.deepEqual(complaints, []);
  });

  /** @type {(caller: string, method: string, path: string, body?: Fields | string) => Promise<Operation>} */
  async function ask(caller, method, path, body) {
    const response = await fetch(`${server.url}/v1/operations/${path}`, {
      method,
      headers: hasCallers ? { Authorization: `Bearer ${tokenOf(caller)}` } : {},
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    const record = await response.json();
    assert.ok(record.state, record.detail);
    return record;
  }

  return {
    destination,
    server,
    page,
    complaints,
    ask,

    /** @param {Setting} setting */
    restart: (setting) => server.restart(configuration(destination.url, setting)),

    /** @type {(id: string, to: string, more?: Fields) => Promise<Operation>} */
    submit: (id, to, more) =>
      ask("bot", "PUT", `${id}?wait=60`, {
        destination: to,
        subject: id,
        content: { title: id },
        ...more,
      }),

    /** @type {(caller: string, id: string, action: string, body?: Fields) => Promise<Operation>} */
    act: (caller, id, action, body) =>
      ask(caller, "POST", `${id}/${action}?wait=60&caller=bot`, body),

    /** Follows a link into the console, and signs in. @param {string} caller */
    async open(caller, address = "") {
      // A change of the fragment alone has no answer, and would draw the form anew at any moment.
      if (!(await page.goto(`${server.url}/#/${address}`))) await page.reload();
      await page.getByLabel("Token").fill(tokenOf(caller));
      await page.keyboard.press("Enter");
      await page.getByRole("navigation", { name: "Views" }).waitFor();
    },

    /** @type {(text: string | RegExp) => Promise<void>} */
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),

    /** @type {(state: string) => Promise<void>} */
    showsState: (state) => page.locator(".title .badge", { hasText: state }).waitFor(),

    /** @type {(selector: string) => Promise<string[]>} */
    async texts(selector) {
      await page.locator(selector).first().waitFor();
      return page.locator(selector).allTextContents();
    },

    /** @type {(name: string) => Promise<void>} */
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
  };
}

/** @type {(id: string) => string} */
export const pageOf = (id) => `operations/${id}?caller=bot`;
