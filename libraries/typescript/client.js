// The HTTP API, at a given address or on a server that lives as long as this process.
/** @import { Socket } from "node:net" */
/** @import * as Types from "./types.js" */
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { AttachedConnections } from "./attached.js";
import { Connections } from "./connection.js";
import { Held, OncewardError, Refused, Unavailable } from "./errors.js";

const LONGEST_WAIT_MS = 25_000; // Of one request, so that no proxy gives up on it.
const ANSWER_WITHIN_MS = LONGEST_WAIT_MS + 15_000;
const INSTALL =
  "This package does not contain the program. Unpack onceward's archive for Linux " +
  "and put its bin folder on PATH, or build it with `make && sudo make install`. " +
  "On macOS and Windows, set ONCEWARD_URL to the address of `onceward serve`";

/** @param {string} program */
function attach(program) {
  // Detached, so that it is still there for the report after a Ctrl-C.
  const child = spawn(program, ["serve", "--attached"], {
    detached: true,
    stdio: ["pipe", "pipe", "inherit"],
  });
  /** @type {Promise<string>} */
  const ended = new Promise((resolve) => {
    child.on("error", (error) => resolve(`cannot run ${program}: ${error.message}. ${INSTALL}`));
    child.on("exit", (status, signal) =>
      resolve(
        `${program} serve ended with status ${status ?? signal}; its standard error says why`,
      ),
    );
  });
  /** @type {Promise<{ url: string, token: string }>} */
  const address = new Promise((resolve, reject) => {
    ended.then((why) => reject(new Unavailable(why)));
    createInterface(child.stdout).once("line", resolve);
  }).then((line) => {
    child.stdout.destroy();
    /** @type {Socket} */ (child.stdin).unref();
    child.unref();
    return JSON.parse(line);
  });
  return { child, ended, address };
}

/** @param {number} status @param {string} text @returns {any} */
function read(status, text) {
  let answer;
  try {
    answer = JSON.parse(text);
  } catch {
    answer = undefined;
  }
  if (answer && (status < 300 || status === 424)) return answer;
  if (answer?.code && answer.detail) throw new (answer.code === "held" ? Held : Refused)(answer);
  throw new Unavailable(`the answer, with status ${status}, is not onceward's. Check its URL`);
}

function tokenInFile() {
  const path = process.env.ONCEWARD_TOKEN_FILE;
  try {
    return path && readFileSync(path, "utf8");
  } catch (error) {
    throw new Unavailable(`ONCEWARD_TOKEN_FILE: ${error}`);
  }
}

/** @param {string} id */
export const segment = (id) => encodeURIComponent(id).replaceAll("%3A", ":");

/** @implements {Types.Client} */
export class Client {
  #options;
  /** @type {Connections | AttachedConnections | undefined} */
  #connections;
  /** @type {ReturnType<typeof attach> | undefined} */
  #server;

  /** @param {Types.ClientOptions} options */
  constructor(options = {}) {
    this.#options = options;
  }

  /** @type {Types.Client["submit"]} */
  async submit(id, submission, { waitMs = 60_000 } = {}) {
    const deadline = performance.now() + waitMs;
    for (;;) {
      const ms = Math.min(Math.max(deadline - performance.now(), 0), LONGEST_WAIT_MS);
      const path = `/v1/operations/${segment(id)}?wait=${(ms / 1000).toFixed(3)}`;
      const { status, answer } = await this.request("PUT", path, submission);
      if (status !== 202 || answer.needs_operator || performance.now() >= deadline) return answer;
      await sleep(50); // A server that is stopping does not wait.
    }
  }

  /** @type {Types.Client["status"]} */
  async status(id) {
    return (await this.request("GET", `/v1/operations/${segment(id)}`)).answer;
  }

  /** @type {Types.Client["list"]} */
  async list(filters = {}) {
    const query = new URLSearchParams(/** @type {Record<string, string>} */ (filters));
    return (await this.request("GET", `/v1/operations?${query}`)).answer;
  }

  async close() {
    const server = this.#server;
    this.#server = undefined;
    this.#connections?.close();
    await server?.address.catch(() => {});
    server?.child.ref();
    server?.child.stdin.destroy();
    await server?.ended;
  }

  /**
   * Only for what is safe to repeat: a read, or a request that the ledger would recognise.
   * @param {string} method @param {string} path @param {unknown} [body]
   */
  async request(method, path, body) {
    const data = JSON.stringify(body);
    const deadline = performance.now() + (this.#options.patienceMs ?? 10_000);
    for (let pause = 0; ; pause = Math.min(pause * 2 + 20, 1000)) {
      let trouble;
      try {
        const { status, text } = await this.#exchange(method, path, data);
        if (status < 500) return { status, answer: read(status, text) };
        trouble = `status ${status}, ${text.slice(0, 500)}`;
      } catch (error) {
        if (error instanceof OncewardError) throw error;
        trouble = String(error);
      }
      // The first repeat is free, since the server may just have closed an idle connection.
      if (pause && performance.now() + pause > deadline)
        throw new Unavailable(
          `onceward does not answer (${trouble}). Repeat this later, unchanged`,
        );
      await sleep(pause);
    }
  }

  async #address() {
    const url = this.#options.url || process.env.ONCEWARD_URL;
    const token = this.#options.token || process.env.ONCEWARD_TOKEN || tokenInFile();
    if (url) return { url, token, Kind: Connections };
    if (!this.#server) {
      const server = (this.#server = attach(this.#options.program ?? "onceward"));
      server.ended.then(() => this.#server === server && (this.#server = undefined));
    }
    const attached = await this.#server.address;
    return { url: attached.url, token: attached.token || token, Kind: AttachedConnections };
  }

  /** @param {string} method @param {string} path @param {string | undefined} data */
  async #exchange(method, path, data) {
    const { url, token, Kind } = await this.#address();
    if (this.#connections?.url !== url) this.#connections = new Kind(url, ANSWER_WITHIN_MS);
    return this.#connections.exchange(method, path, token, data);
  }
}
