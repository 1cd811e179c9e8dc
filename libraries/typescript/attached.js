// The connections to the server that this process started. No gateway is between, so each answer
// states its length. node:http would take longer over it than the server does.
/** @import { Socket } from "node:net" */
import { connect } from "node:net";

const HEAD = /^HTTP\/1.1 (\d+) .*?\nContent-Length: (\d+)(?=\r).*?\r\n\r\n/s;

/** @param {Socket} socket @returns {Promise<{ status: number, text: string, isLast: boolean }>} */
function answerOn(socket) {
  return new Promise((resolve, reject) => {
    let answer = ""; // One character for each byte.
    /** @type {RegExpExecArray | null} */
    let head = null;
    const onClose = () => reject(socket.errored ?? new Error("the connection closed"));
    /** @param {Buffer} piece */
    function onData(piece) {
      answer += piece.toString("latin1");
      head ??= HEAD.exec(answer);
      if (!head || answer.length < head[0].length + Number(head[2])) return;
      socket.off("data", onData).off("close", onClose);
      const text = Buffer.from(answer.slice(head[0].length), "latin1").toString();
      resolve({ status: Number(head[1]), text, isLast: head[0].includes("\nConnection: close") });
    }
    socket.on("data", onData).on("close", onClose);
  });
}

export class AttachedConnections {
  /** @type {Socket[]} */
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
    for (const socket of this.#idle.splice(0)) socket.destroy();
  }

  #take() {
    for (let socket; (socket = this.#idle.pop());) if (socket.writable) return socket.ref();
    const { hostname: host, port } = this.#address;
    const socket = connect({ host, port: Number(port), noDelay: true, timeout: this.#timeoutMs });
    // An error closes it, and answerOn() reports that.
    return socket.on("error", () => {}).on("timeout", () => socket.destroy(new Error("timed out")));
  }

  /** @param {string} method @param {string} path @param {string | undefined} token */
  async exchange(method, path, token, data = "") {
    const socket = this.#take();
    const bearer = token ? `Authorization: Bearer ${token.trim().replace(/\s+/g, " ")}\r\n` : "";
    socket.write(
      `${method} ${path} HTTP/1.1\r\nHost: ${this.#address.host}\r\n${bearer}` +
        `Content-Length: ${Buffer.byteLength(data)}\r\n\r\n${data}`,
    );
    const answer = await answerOn(socket);
    if (answer.isLast) socket.destroy();
    else this.#idle.push(socket.unref());
    return answer;
  }
}
