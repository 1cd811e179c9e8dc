// A server made with SDK 1 that needs a session and answers in event streams.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

// With a `front`, that gets each request, and may pass it on to `handle`.
export async function listen(test, front) {
  const notes = [];
  const sessions = new Map();
  // The server ends one session just before the message whose method is `endsAt`.
  const server = { notes, sessions, deleted: 0, endsAt: "" };

  const open = async () => {
    const mcp = new McpServer({ name: "notes", version: "1" }, { capabilities: { logging: {} } });
    mcp.registerTool("add", {}, async ({ sendNotification: notify }) => {
      notes.push("note");
      await notify({ method: "notifications/message", params: { level: "info", data: 1 } });
      return { content: [{ type: "text", text: "Added." }] };
    });
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
      onsessionclosed: () => server.deleted++,
    });
    await mcp.connect(transport);
    return transport;
  };

  server.handle = async (request, response) => {
    const transport = sessions.get(request.headers["mcp-session-id"]) ?? await open();
    const message = request.method === "POST" ? request.body ?? await json(request) : undefined;
    if (message?.method === server.endsAt) {
      server.endsAt = "";
      await transport.close();
    }
    await transport.handleRequest(request, response, message);
  };
  const http = createServer(front ?? server.handle);
  await once(http.listen(0, "127.0.0.1"), "listening");
  test.after(() => http.close().closeAllConnections());
  return Object.assign(server, { url: `http://127.0.0.1:${http.address().port}/mcp` });
}
