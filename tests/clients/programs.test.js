// curl, git, a WebSocket library and Chromium.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";

import { WebSocket, WebSocketServer } from "ws";

import { launchBrowser } from "../browser/support/browser.js";
import { answerJson, behindProxy, folderFor, listen, proxyTo, shop } from "./support.js";

const run = async (folder, program, ...words) =>
  (await promisify(execFile)(program, words, { cwd: folder, env: { PATH: process.env.PATH } }))
    .stdout;

const echoOn = (server) =>
  new WebSocketServer({ server, perMessageDeflate: true }).on("connection", (socket) =>
    socket.on("message", (data, binary) => socket.send(data, { binary })),
  );

test("curl -F -L follows a redirect, and its repeat makes no second upload", async (t) => {
  const folder = folderFor(t);
  const { orders, handle } = shop();
  const { url } = await behindProxy(t, (request, response) =>
    request.url === "/old"
      ? response.writeHead(307, { Location: `http://${request.headers.host}/new` }).end()
      : handle(request, response),
  );
  writeFileSync(join(folder, "a.txt"), "words ".repeat(1000));
  const upload = () =>
    run(folder, "curl", "-fsSL", "-F", "f=@a.txt", "-H", "Idempotency-Key: k", `${url}/old`);
  assert.equal(await upload(), await upload());
  assert.equal(orders.length, 1);
});

test("an upload of 200 MB takes under 50 MiB", async (t) => {
  const folder = folderFor(t);
  const { url, pid } = await behindProxy(t, async (request, response) => {
    let length = 0;
    for await (const piece of request) length += piece.length;
    answerJson(response, 200, length);
  });
  writeFileSync(join(folder, "large"), "");
  truncateSync(join(folder, "large"), 200e6);
  assert.equal(await run(folder, "curl", "-fsS", "-T", "large", url), "200000000");
  const peakKiB = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];
  assert.ok(peakKiB < 50 << 10, `${peakKiB} KiB`);
});

const gitServer = (folder) => async (request, response) => {
  const [PATH_INFO, QUERY_STRING = ""] = request.url.split("?");
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: folder,
    GIT_HTTP_EXPORT_ALL: "1",
    REMOTE_USER: "ann",
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers["content-type"] ?? "",
    PATH_INFO,
    QUERY_STRING,
  };
  const backend = spawn("git", ["http-backend"], { env });
  request.pipe(backend.stdin.on("error", () => {})); // It reads nothing of a GET.
  const output = await buffer(backend.stdout);
  const end = output.indexOf("\r\n\r\n");
  const headers = String(output.subarray(0, end)).split("\r\n");
  response.writeHead(200, Object.fromEntries(headers.map((line) => line.split(": "))));
  response.write(output.subarray(end + 4));
  response.end();
};

test("git pushes 12 MB, and clones it again", async (t) => {
  const folder = folderFor(t);
  const { url } = await behindProxy(t, gitServer(folder));
  const git = (...words) =>
    run(folder, "git", "-c", "user.name=a", "-c", "user.email=a@example.org", ...words);
  const noise = randomBytes(12e6);
  await git("init", "--bare", "-b", "main", "remote.git");
  await git("init", "-b", "main", "work");
  writeFileSync(join(folder, "work/noise"), noise);
  await git("-C", "work", "add", ".");
  await git("-C", "work", "commit", "-m", "Noise");
  await git("-C", "work", "push", `${url}/remote.git`, "main");
  await git("clone", `${url}/remote.git`, "copy");
  assert.ok(noise.equals(readFileSync(join(folder, "copy/noise"))));
});

test("a WebSocket passes to an upstream with TLS, beside other requests", async (t) => {
  const folder = folderFor(t);
  const making = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test
    -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem`;
  execFileSync("openssl", making.split(/\s+/), { cwd: folder, stdio: "ignore" });
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(folder, name)));
  const server = createTlsServer({ key, cert }, (_, response) => response.end("page"));
  echoOn(server);
  const upstream = `https://127.0.0.1:${await listen(t, server)}`;
  const { url } = await proxyTo(t, upstream, ["--ca-file", "cert.pem"], folder);
  const socket = new WebSocket(url);
  await once(socket, "open");
  for (const length of [1, 5e6, 100]) {
    const message = randomBytes(length);
    socket.send(message);
    assert.ok(message.equals((await once(socket, "message"))[0]));
    assert.equal(await (await fetch(url)).text(), "page");
  }
  socket.close(4000);
  assert.equal((await once(socket, "close"))[0], 4000);
});

test("a page of another origin reads replays and problems, and has its WebSocket", async (t) => {
  const site = createServer((_, response) => response.end("<!doctype html>"));
  const origin = `http://127.0.0.1:${await listen(t, site)}`;
  const { handle } = shop((response, order) =>
    order.body === "lose" ? response.destroy() : answerJson(response, 201, order),
  );
  const api = createServer((request, response) => {
    response.setHeader("Access-Control-Allow-Origin", origin);
    response.setHeader("Access-Control-Allow-Headers", "Idempotency-Key");
    return request.method === "OPTIONS" ? response.end() : handle(request, response);
  });
  echoOn(api);
  const { url } = await proxyTo(t, `http://127.0.0.1:${await listen(t, api)}`);
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    await page.goto(origin);
    const seen = await page.evaluate(async (url) => {
      async function post(key, body) {
        const headers = { "Idempotency-Key": key };
        const answer = await fetch(url, { method: "POST", headers, body });
        return (await answer.json()).code ?? answer.headers.get("Idempotent-Replayed");
      }
      const socket = new globalThis.WebSocket(url);
      socket.onopen = () => socket.send("echo");
      const echo = await new Promise((resolve) => (socket.onmessage = resolve));
      const posts = [await post("a", "one"), await post("a", "one"), await post("b", "lose")];
      return [...posts, await post("c", "x".repeat(9e6)), echo.data];
    }, url);
    assert.deepEqual(seen, [null, "true", "outcome_unknown", "too_large", "echo"]);
  } finally {
    await browser.close();
  }
});
