// `wrap --url` and `/mcp/NAME`, between the official clients and servers.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";

import { DemoInMemoryAuthProvider }
  from "@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";

import { about, here, ONCEWARD, Place, SDK_1, SDK_2, SDK_2_MODERN, SDKS } from "./support.js";
import { textOf, until } from "./support.js";
import { listen } from "./http-server.js";

const REGION = { type: "object", properties: { to: { type: "string", "x-mcp-header": "To" } } };

// A server of both eras with no sessions, made with SDK 2. Its tool answers when it is released.
async function listenStateless(t) {
  const server = { sent: [], release: undefined };
  const handler = createMcpHandler(() => {
    const mcp = new McpServer({ name: "mail", version: "1" });
    mcp.registerTool("mail", { inputSchema: fromJsonSchema(REGION) }, async ({ to }, context) => {
      server.sent.push(to);
      const released = new Promise((resolve) => (server.release = resolve));
      const params = { progressToken: context.mcpReq._meta.progressToken, progress: 1 };
      await context.mcpReq.notify({ method: "notifications/progress", params });
      await released;
      return { content: [{ type: "text", text: "Sent." }] };
    });
    return mcp;
  });
  const http = createServer(async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? await buffer(request) : undefined;
    const answer = await handler.fetch(new Request(server.url, { method, headers, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    Readable.from(answer.body ?? []).pipe(response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  t.after(() => http.close().closeAllConnections());
  return Object.assign(server, { url: `http://127.0.0.1:${http.address().port}/mcp` });
}

async function hosted(place, sdk, server) {
  place.write("onceward.yaml",
    { callers: { ann: { token: "of-ann", may: ["it"] } }, servers: { it: server } });
  const requestInit = { headers: { Authorization: "Bearer of-ann" } };
  return new sdk.Http(new URL(`${await place.serve()}/it`), { requestInit });
}

const DOORS = {
  "wrap --url": (place, sdk, url) => place.stdio(sdk, [ONCEWARD, "wrap", "--url", url]),
  "/mcp/NAME": (place, sdk, url) => hosted(place, sdk, { url }),
};

for (const [door, transportTo] of Object.entries(DOORS)) {
  for (const sdk of SDKS) {
    test(`${door}, ${sdk.name}: a client that gave up gets the first answer`, async (t) => {
      const place = new Place(t);
      const server = await listenStateless(t);
      const { client, call } = await place.connect(sdk, await transportTo(place, sdk, server.url));
      if (sdk === SDK_2_MODERN) assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");

      const patience = new AbortController();
      const onprogress = () => patience.abort("timed out");
      await assert.rejects(call("mail", { to: "Åsa" }, { signal: patience.signal, onprogress }));
      assert.ok(patience.signal.aborted);
      const retry = call("mail", { to: "Åsa" });
      server.release();
      assert.match(textOf(await retry), /^Sent\./);
      assert.ok(about(await retry).replayed);
      assert.deepEqual(server.sent, ["Åsa"]);
    });
  }
}

for (const sdk of [SDK_1, SDK_2_MODERN]) {
  test(`${sdk.name}: wrap replaces a session that has ended, and ends its last`, async (t) => {
    const place = new Place(t);
    const server = await listen(t);
    const { client, call } = await place.connect(sdk, DOORS["wrap --url"](place, sdk, server.url));
    server.endsAt = "ping";
    assert.equal(about(await call("add", {})).state, "saved");
    assert.deepEqual([server.notes.length, server.sessions.size], [1, 2]);
    await client.close();
    await until(() => server.deleted === 1, "the session's end");
  });
}

test("/mcp/NAME: a modern client falls back for a server that is not", async (t) => {
  const place = new Place(t);
  const server = await listen(t);
  const transport = await hosted(place, SDK_2_MODERN, { url: server.url });
  const { client, call } = await place.connect(SDK_2_MODERN, transport);
  assert.equal(client.getNegotiatedProtocolVersion(), "2025-11-25");
  assert.equal(textOf(await call("add", {})), "Added.");
  await transport.terminateSession();
  await until(() => server.deleted === 1, "the session's end");
});

test("login finds SDK 1's authorization server, and registers there", async (t) => {
  const place = new Place(t);
  const provider = new DemoInMemoryAuthProvider();
  const app = createMcpExpressApp();
  const server = await listen(t, app);
  const url = new URL(server.url);
  app.use(mcpAuthRouter({ provider, issuerUrl: new URL(url.origin), resourceServerUrl: url }));
  app.use(requireBearerAuth({ verifier: provider }), server.handle);
  const connect = () => place.connect(SDK_1, DOORS["wrap --url"](place, SDK_1, server.url));
  await assert.rejects(connect(), /onceward login --url/);

  const login = spawn(ONCEWARD, ["login", "--url", server.url],
    { cwd: place.folder, env: place.env });
  const exit = once(login, "exit");
  for await (const line of createInterface(login.stderr)) {
    if (line.startsWith("http")) await fetch(line);
  }
  assert.deepEqual(await exit, [0, null]);
  assert.equal(textOf(await (await connect()).call("add", {})), "Added.");
  assert.deepEqual([...provider.tokens.values()].map((it) => `${it.resource}`), [server.url]);
});

for (const sdk of [SDK_2, SDK_2_MODERN]) {
  test(`/mcp/NAME, ${sdk.name}: a question is no repeat, and a crash no failure`, async (t) => {
    const place = new Place(t);
    const client = sdk.client({ capabilities: { elicitation: { form: {} } } });
    client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
    const argv = [process.execPath, here("payments-server.js")];
    const { call } = await place.connect(sdk, await hosted(place, sdk, { argv }), client);
    const { id } = about(await call("pay_and_crash", {}));
    assert.deepEqual(about(await call("pay_and_crash", {})), { held_by: id });
    assert.equal(textOf(await call("pay", {})), "Paid.");
    assert.equal(place.read("paid"), "paid\npaid\n");
  });
}
