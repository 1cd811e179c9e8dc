// SDKs with their own retries, as applications use them.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import axios from "axios";
import axiosRetry from "axios-retry";
import got from "got";
import Stripe from "stripe";

import { answerJson, behindProxy, folderFor, listen, proxyTo, shop } from "./support.js";

const PAYMENT = { amount: 500, currency: "eur", metadata: { order: "42" } };

const stripeAt = ({ port }) =>
  new Stripe("sk_test_1", { host: "127.0.0.1", port, protocol: "http", maxNetworkRetries: 2 });

const slowly = async (response, order) => answerJson(response, 201, await sleep(700, order));

test("stripe-node throws when nothing was sent", async (t) => {
  const closed = createServer();
  const proxy = await proxyTo(t, `http://127.0.0.1:${await listen(t, closed)}`);
  closed.close();
  await assert.rejects(stripeAt(proxy).paymentIntents.create(PAYMENT), { code: "not_sent" });
});

test("stripe-node throws when the answer is lost, and pays once", async (t) => {
  const { orders, handle } = shop((response) => response.destroy());
  const paying = stripeAt(await behindProxy(t, handle)).paymentIntents.create(PAYMENT);
  await assert.rejects(paying, { code: "outcome_unknown" });
  assert.equal(orders.length, 1);
});

test("with a lookup, stripe-node gets the payment whose answer was lost", async (t) => {
  const data = [];
  const stripe = createServer(async (request, response) => {
    if (request.method === "GET") return answerJson(response, 200, { data, has_more: false });
    const order = new URLSearchParams(await text(request)).get("metadata[order]");
    data.push({ id: "pi_1", object: "payment_intent", client_secret: "s", metadata: { order } });
    response.destroy();
  });
  const upstream = `http://127.0.0.1:${await listen(t, stripe)}`;
  const folder = folderFor(t);
  const lookup = {
    http: { url: `${upstream}/v1/payment_intents` },
    items: "/data",
    match: { "/metadata/order": "{{content.body.metadata[order]}}" },
  };
  const config = { proxy: { "*": { "POST /v1/payment_intents": { lookup } } } };
  writeFileSync(join(folder, "onceward.yaml"), JSON.stringify(config));
  const payment = await stripeAt(await proxyTo(t, upstream, [], folder)).paymentIntents.create(
    PAYMENT,
  );
  assert.deepEqual([{ ...payment }], data);
});

test("got times out, retries, and gets the one order", async (t) => {
  const { orders, handle } = shop(slowly);
  const { url } = await behindProxy(t, handle);
  const answer = await got.post(url, {
    json: { sku: "a" },
    headers: { "Idempotency-Key": "ann@example.org|42" },
    timeout: { request: 400 },
    retry: { methods: ["POST"], limit: 5, backoffLimit: 10 },
  });
  assert.ok(answer.retryCount > 0);
  assert.deepEqual([JSON.parse(answer.body)], orders);
});

test("axios-retry with no key makes one mail on a named path", async (t) => {
  const { orders, handle } = shop(slowly);
  const { url } = await behindProxy(t, handle, ["--by-content", "/mail"]);
  const client = axios.create({ baseURL: url, timeout: 300, proxy: false });
  axiosRetry(client, { retries: 20, shouldResetTimeout: true, retryCondition: () => true });
  const answer = await client.post("/mail", { to: "ann@example.org" });
  assert.equal(answer.headers["idempotent-replayed"], "true");
  assert.deepEqual([answer.data], orders);
});
