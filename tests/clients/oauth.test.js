// `oauth2` and `onceward login` against oidc-provider, which rotates its refresh tokens, insists on
// PKCE, and revokes a whole grant if a spent token comes back.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";

import Provider from "oidc-provider";

import { PROGRAM } from "../browser/support/program.js";
import { answerJson, folderFor, listen, shop } from "./support.js";

const SECRET = "a secret: with + and %";

function client(id, changes) {
  return {
    client_id: id,
    application_type: "native",
    redirect_uris: ["http://127.0.0.1/callback"],
    grant_types: ["authorization_code", "refresh_token", "client_credentials"],
    client_secret: SECRET,
    ...changes,
  };
}

async function startAuthority(t) {
  // It warns of each default that is unfit for production.
  for (const level of ["warn", "info"]) t.mock.method(console, level, () => {});
  const server = createServer();
  const url = `http://127.0.0.1:${await listen(t, server)}`;
  const provider = new Provider(url, {
    clients: [
      client("basic"),
      client("body", { token_endpoint_auth_method: "client_secret_post" }),
      client("public", {
        grant_types: ["authorization_code", "refresh_token"],
        token_endpoint_auth_method: "none",
        client_secret: undefined,
      }),
    ],
    features: { clientCredentials: { enabled: true } },
    pkce: { required: () => true },
    rotateRefreshToken: true,
  });
  const authority = { url, provider, grants: [], losesAnswer: false };
  provider.use(async (context, next) => {
    await next();
    if (context.path !== "/token") return;
    authority.grants.push(context.oidc.params.grant_type);
    if (authority.losesAnswer) context.req.socket.destroy();
    authority.losesAnswer = false;
  });
  server.on("request", provider.callback());
  return authority;
}

// A shop that takes the authority's tokens, and an onceward that orders from it.
async function startWorld(t, terms) {
  const authority = await startAuthority(t);
  const { AccessToken, ClientCredentials } = authority.provider;
  const { orders, handle } = shop();
  let lastToken;
  const server = createServer(async (request, response) => {
    const text = request.headers.authorization.replace("Bearer ", "");
    const token = (await AccessToken.find(text)) ?? (await ClientCredentials.find(text));
    if (!token) return answerJson(response, 401, { error: "invalid_token" });
    lastToken = token;
    await handle(request, response);
  });
  const oauth2 = { token_url: `${authority.url}/token`, ...terms(authority.url) };
  const http = { url: `http://127.0.0.1:${await listen(t, server)}/`, auth: { oauth2 }, json: {} };
  const steps = [{ name: "order", routes: [{ name: "api", http }] }];
  const folder = folderFor(t);
  const config = { destinations: { shop: { intents: { order: { steps, hold_window: "off" } } } } };
  writeFileSync(join(folder, "onceward.yaml"), JSON.stringify(config));

  function run(...words) {
    let child;
    const ended = new Promise((done) => {
      child = execFile(PROGRAM, words, { cwd: folder, env: { HOME: folder } }, (_, out, err) =>
        done({ status: child.exitCode, output: out + err }),
      );
    });
    t.after(() => child.kill());
    return Object.assign(ended, { child });
  }
  return {
    authority,
    orders,
    run,
    send: (id) => run("send", "shop", "--id", id, "--content", "{}"),
    revokeAccess: () => lastToken.destroy(),
  };
}

// Signs in and consents on the provider's own pages, and follows them back to onceward.
async function browse(start) {
  const cookies = new Map();
  let [url, body] = [start, undefined];
  for (;;) {
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      body,
      redirect: "manual",
      headers: { cookie: [...cookies.values()].join("; ") },
    });
    for (const line of response.headers.getSetCookie())
      cookies.set(line.split("=")[0], line.split(";")[0]);
    const page = await response.text();
    const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
    if (!prompt && !response.headers.has("location")) return page;
    body = prompt && new URLSearchParams({ prompt, login: "ann", password: "any" });
    url = new URL(response.headers.get("location") ?? url, url);
  }
}

async function ends(status, running) {
  const outcome = await running;
  assert.equal(outcome.status, status, outcome.output);
  return outcome.output;
}

async function logIn(world) {
  const login = world.run("login", "shop");
  for await (const line of createInterface({ input: login.child.stderr })) {
    if (line.startsWith("http://")) assert.match(await browse(line), /is logged in/);
  }
  await ends(0, login);
}

const personal = (terms) => (url) => ({
  authorize_url: `${url}/auth`,
  scope: "openid offline_access",
  parameters: { prompt: "consent" },
  ...terms,
});

for (const way of ["basic", "body"]) {
  test(`client credentials, with client_auth: ${way}`, async (t) => {
    const terms = { client_id: way, client_secret: SECRET, client_auth: way };
    const world = await startWorld(t, () => terms);
    await ends(0, world.send("first"));
    await ends(0, world.send("second"));
    await world.revokeAccess();
    await ends(0, world.send("third"));
    assert.deepEqual(world.authority.grants, ["client_credentials", "client_credentials"]);
    assert.equal(world.orders.length, 3);
  });
}

test("a wrong secret is a denial", async (t) => {
  const world = await startWorld(t, () => ({ client_id: "basic", client_secret: "not this" }));
  assert.match(await ends(4, world.send("first")), /invalid_client/);
});

for (const terms of [{ client_id: "public" }, { client_id: "basic", client_secret: SECRET }]) {
  test(`processes share the rotating login of the ${terms.client_id} client`, async (t) => {
    const world = await startWorld(t, personal(terms));
    assert.match(await ends(1, world.run("doctor")), /onceward login shop/);
    await logIn(world);
    await ends(0, world.send("first"));
    for (const round of ["a", "b"]) {
      await world.revokeAccess();
      await Promise.all([1, 2, 3, 4].map((number) => ends(0, world.send(round + number))));
    }
    const grants = ["authorization_code", "refresh_token", "refresh_token"];
    assert.deepEqual(world.authority.grants, grants);
    assert.equal(world.orders.length, 9);
  });
}

test("a lost answer to a refresh is told, and a login mends it", async (t) => {
  const world = await startWorld(t, personal({ client_id: "public" }));
  await logIn(world);
  await ends(0, world.send("first"));
  await world.revokeAccess();
  world.authority.losesAnswer = true;
  assert.match(await ends(4, world.send("second")), /refresh was lost.*onceward login shop/);
  await logIn(world);
  await ends(0, world.run("retry", "second"));
  assert.equal(world.orders.length, 2);
});
