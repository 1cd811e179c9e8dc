// The connections to one server, which are kept for the next requests.
import http from "node:http";
import https from "node:https";
import { urlToHttpOptions } from "node:url";
import { Unavailable } from "./errors.js";

// Not fetch, which takes several times as long over a request.
export class Connections {
  #transport;
  #agent;
  #options;
  #host;
  #prefix;

  /** @param {string} url @param {number} timeoutMs */
  constructor(url, timeoutMs) {
    if (!/^https?:\/\/[^@]+$/.test(url) || !URL.canParse(url))
      throw new Unavailable("onceward's URL must have the form http://HOST:PORT, or https://");
    const parsed = new URL(url);
    this.url = url;
    this.#transport = parsed.protocol === "https:" ? https : http;
    this.#agent = new this.#transport.Agent({ keepAlive: true });
    const { hostname, port } = urlToHttpOptions(parsed);
    this.#options = { hostname, port, agent: this.#agent, timeout: timeoutMs };
    this.#host = parsed.host;
    this.#prefix = parsed.pathname.replace(/\/+$/, "");
  }

  close() {
    this.#agent.destroy();
  }

  /**
   * @param {string} method @param {string} path @param {string | undefined} token
   * @returns {Promise<{ status: number, text: string }>}
   */
  exchange(method, path, token, data = "") {
    // As a list they are written at once, which spares Node some work.
    const headers = ["Host", this.#host, "Content-Length", `${Buffer.byteLength(data)}`];
    if (token) headers.push("Authorization", `Bearer ${token.trim()}`);
    /** @type {any} */
    const options = { ...this.#options, method, path: this.#prefix + path, headers };
    return new Promise((resolve, reject) => {
      const request = this.#transport.request(options);
      request.on("error", reject).on("timeout", () => request.destroy(new Error("timed out")));
      request.end(data).on("response", (response) => {
        /** @type {Buffer[]} */
        const pieces = [];
        response.on("data", (piece) => pieces.push(piece)).on("error", reject);
        response.on("end", () =>
          resolve({ status: response.statusCode ?? 0, text: Buffer.concat(pieces).toString() }),
        );
      });
    });
  }
}
