// An upstream on loopback with a proxy in front, both of which end with their test.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";

import { launch } from "../browser/support/program.js";

export function folderFor(test) {
  const folder = mkdtempSync(join(tmpdir(), "onceward-clients-"));
  test.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function listen(test, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return server.address().port;
}

export async function proxyTo(test, upstream, options = [], folder = folderFor(test)) {
  const words = ["proxy", "--upstream", upstream, "--listen", "127.0.0.1:0", ...options];
  const proxy = launch(words, folder);
  const url = await proxy.prints("stderr", /listening on ([^"]*)/);
  test.after(proxy.stop);
  return { url, port: new URL(url).port, pid: proxy.pid };
}

export async function behindProxy(test, handle, options) {
  return proxyTo(test, `http://127.0.0.1:${await listen(test, createServer(handle))}`, options);
}

export function answerJson(response, status, value) {
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(value));
}

// Makes an order of each write, and then does as `finish` says.
export function shop(finish = (response, order) => answerJson(response, 201, order)) {
  const orders = [];
  async function handle(request, response) {
    const body = await text(request);
    orders.push({ id: orders.length + 1, body });
    await finish(response, orders.at(-1));
  }
  return { orders, handle };
}
