// A tracker that counts its effects and misbehaves as scripted, and that serves one page to readers.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** @typedef {"drop" | "lose answer" | "double" | {status: number, body: string}} Fault */

export class Destination {
  /** @type {Record<string, unknown>[]} */
  effects = [];
  /** One for each of the next writes. @type {Fault[]} */
  faults = [];
  /** The list shows nothing. */
  isLagging = false;
  /** The path of each request. @type {string[]} */
  paths = [];
  page = "";
  url = "";

  #server = createServer(async (request, response) => {
    const body = await text(request);
    this.paths.push(request.url ?? "");
    if (request.method === "GET") {
      const isList = request.url === "/items";
      response.setHeader("Content-Type", isList ? "application/json" : "text/html; charset=utf-8");
      return response.end(isList ? JSON.stringify(this.isLagging ? [] : this.effects) : this.page);
    }
    const fault = this.faults.shift();
    if (typeof fault === "object") return response.writeHead(fault.status).end(fault.body);
    if (fault !== "drop") this.#add(body);
    if (fault === "double") this.#add(body);
    return fault ? request.socket.destroy() : response.end(JSON.stringify(this.effects.at(-1)));
  });

  /** @param {string} body */
  #add(body) {
    const id = this.effects.length + 1;
    this.effects.push({ ...JSON.parse(body), id, url: `${this.url}/items/${id}` });
  }

  get titles() {
    return this.effects.map((item) => item.title);
  }

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (this.#server.address());
    this.url = `http://127.0.0.1:${port}`;
    return this;
  }

  close() {
    this.#server.close().closeAllConnections();
  }
}
