// The connections to the server that this process started. No gateway is between, so each answer
// states its length. node:http would take longer over it than the server does.
import { connect } from "node:net";

const HEAD = /^HTTP\/1.1 (\d+) .*?\nContent-Length: (\d+)(?=\r).*?\r\n\r\n/s;
const buffer = Buffer.alloc(1 << 16); // For every read, which spares each a stream's work.

class Connection {
  /** @type {((piece: string | Error) => void) | undefined} */
  #listener;

  /** @param {URL} address @param {number} timeout */
  constructor({ hostname: host, port }, timeout) {
    /** @param {number} length */
    const callback = (length) => {
      this.#listener?.(buffer.toString("latin1", 0, length)); // One character for each byte.
      return true;
    };
    const onread = { buffer, callback };
    this.socket = connect({ host, port: Number(port), noDelay: true, timeout, onread })
      .on("timeout", () => this.socket.destroy(new Error("timed out")))
      .on("error", (error) => this.#listener?.(error))
      .on("close", () => this.#listener?.(new Error("the connection closed")));
  }

  /** @param {string} request @returns {Promise<{ status: number, text: string }>} */
  exchange(request) {
    this.socket.ref().write(request);
    let answer = "";
    /** @type {RegExpExecArray | null} */
    let head = null;
    return new Promise((resolve, reject) => {
      this.#listener = (piece) => {
        if (typeof piece !== "string") return reject(piece);
        answer += piece;
        head ??= HEAD.exec(answer);
        if (!head || answer.length < head[0].length + Number(head[2])) return;
        this.#listener = undefined;
        if (head[0].includes("\nConnection: close")) this.socket.destroy();
        this.socket.unref();
        const text = Buffer.from(answer.slice(head[0].length), "latin1").toString();
        resolve({ status: Number(head[1]), text });
      };
    });
  }
}

export class AttachedConnections {
  /** @type {Connection[]} */
  #idle = [];
  #address;
  #timeoutMs;

  /** @param {string} url @param {number} timeoutMs */
  constructor(url, timeoutMs) {
    this.url = url;
    this.#address = new URL(url);
    this.#timeoutMs = timeoutMs;
  }

  close() {
    for (const { socket } of this.#idle.splice(0)) socket.destroy();
  }

  #take() {
    for (let each; (each = this.#idle.pop());) if (each.socket.writable) return each;
    return new Connection(this.#address, this.#timeoutMs);
  }

  /** @param {string} method @param {string} path @param {string | undefined} token */
  async exchange(method, path, token, data = "") {
    const connection = this.#take();
    const bearer = token ? `Authorization: Bearer ${token.trim().replace(/\s+/g, " ")}\r\n` : "";
    const answer = await connection.exchange(
      `${method} ${path} HTTP/1.1\r\nHost: ${this.#address.host}\r\n${bearer}` +
        `Content-Length: ${Buffer.byteLength(data)}\r\n\r\n${data}`,
    );
    this.#idle.push(connection);
    return answer;
  }
}
