// The TypeScript wrapper, on a server that it starts. tsc checks the library's types by this file.
import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { afterEach, beforeEach, test } from "node:test";
import { Client, Denied, type GuardOptions, Held, NoResult, NotApplied, guard } from "onceward";

const program = resolve(process.env.ONCEWARD ?? "build/onceward");
const client = new Client({ program });
let runs = 0;

beforeEach(() => {
    const HOME = mkdtempSync(join(tmpdir(), "onceward-functions-"));
    process.env = { HOME, PATH: dirname(program) };
    process.chdir(HOME);
    runs = 0;
});

afterEach(async () => {
    await client.close();
    rmSync(process.cwd(), { recursive: true });
});

const outcomes = new AsyncLocalStorage<unknown>();
const action: (...args: unknown[]) => unknown = () => {
    runs++;
    const outcome = outcomes.getStore();
    if (outcome instanceof Error) throw outcome;
    return typeof outcome === "function" ? outcome() : outcome;
};

/** Calls a guarded function that returns, throws or calls `outcome`. */
function act(outcome: unknown, args: unknown[] = [], options: GuardOptions<unknown[]> = {}) {
    return outcomes.run(outcome, guard("act", action, { client, ...options }), ...args);
}

const stateOf = async (id: string) => (await client.status(id)).state;

test("a repeat gets the same value", async () => {
    const values = [undefined, null, false, "é\0", 0.1, 2 ** 60, 1e20, { z: [1], a: {} }];
    for (const [number, value] of values.entries()) {
        assert.equal(await act(value, [number]), value);
        assert.deepEqual(await act("another", [number]), value);
    }
    assert.equal(runs, values.length);
});

test("a long answer arrives whole", async () => {
    const value = "é\r\n\r\n".repeat(200_000);
    for (const outcome of [value, "another", "another"]) assert.ok((await act(outcome)) === value);
});

test("another object is not given the first one's value", async () => {
    const pay = guard(
        "pay",
        function (this: { userId: number }) {
            return this.userId;
        },
        { client },
    );
    assert.deepEqual([await pay.call({ userId: 7 }), await pay.call({ userId: 7 })], [7, 7]);
    await assert.rejects(pay.call({ userId: 8 }), Held);
});

test("objects differ in any value, and repeat their own calls", async () => {
    class Mail {
        to: unknown;
        sent: string[] = [];
        constructor(to: unknown) {
            this.to = to;
        }
    }
    function send(this: Mail, kind: number) {
        return this.sent.push(`${kind}`);
    }
    const kinds = [
        (n: number) => n,
        (n: number) => [`user${n}`],
        (n: number) => ({ user: { id: n } }),
        (n: number) => new Map([[n, true]]),
        (n: number) => ({ _id: `${n}` }),
        (n: number) => new URLSearchParams(`page=${n}`),
        (n: number) => new Date(n),
        (n: number) => Buffer.from([n]),
    ];
    const guarded = guard("send", send, { client });
    for (const [number, make] of kinds.entries()) {
        const first = new Mail(make(1));
        for (const mail of [first, first, new Mail(make(1))])
            assert.equal(await guarded.call(mail, number), 1);
        await assert.rejects(guarded.call(new Mail(make(2)), number), Held);
    }
});

test("what cannot be read is not taken to be equal", async () => {
    class Mailer {
        #to: string;
        constructor(to: string) {
            this.#to = to;
        }
        address() {
            return this.#to;
        }
    }
    const send = guard("method", Mailer.prototype.address, { client });
    const ann = new Mailer("ann");
    assert.deepEqual([await send.call(ann), await send.call(ann)], ["ann", "ann"]);
    await assert.rejects(send.call(new Mailer("bob")), Held);

    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    const nested = guard("nested", () => 1, { client });
    for (let turn = 0; turn < 2; turn++) assert.equal(await nested.call({ ann, proxy }), 1);
    await assert.rejects(nested.call({ ann: new Mailer("bob"), proxy }), Held);

    const sender = (to: string, ignore: string[] = []) =>
        guard("closure", () => to, { client, ignore });
    const toAnn = sender("ann");
    assert.deepEqual([await toAnn(), await toAnn()], ["ann", "ann"]);
    await assert.rejects(sender("bob")(), Held);
    assert.equal(await sender("bob", ["this"])(), "ann");
});

test("a result that cannot be kept is returned, and the call is not repeated", async (t) => {
    const warnings = t.mock.method(process, "emitWarning", () => {});
    const cycle: unknown[] = [];
    cycle.push(cycle);
    const values = [new Date(), new Map(), 1n, NaN, [undefined], cycle, "\ud800", "x".repeat(4e7)];
    for (const [number, value] of values.entries()) {
        assert.equal(await act(value, [number]), value);
        await assert.rejects(act(null, [number]), NoResult);
    }
    assert.deepEqual([runs, warnings.mock.callCount()], [values.length, values.length]);
});

test("an exception is unknown, and holds the arguments under any id", async () => {
    const error = new Error("no answer");
    await assert.rejects(act(error, ["x"], { id: "a" }), (thrown) => thrown === error);
    for (const id of ["a", "new", undefined])
        await assert.rejects(act(1, ["x"], { id }), { heldBy: "a", message: /onceward \w+ a\b/ });
    assert.equal(runs, 1);
    assert.equal(await act("ran", ["x"], { id: "b", distinctFrom: ["a"] }), "ran");
});

test("what was not applied runs again", async () => {
    const notApplied = (error: unknown) => error instanceof RangeError;
    const rows = { a: new NotApplied(), b: new RangeError(), c: new Denied("no") };
    for (const [id, error] of Object.entries(rows)) {
        await assert.rejects(act(error, [id], { id, notApplied }), error);
        assert.equal(await stateOf(id), id === "c" ? "denied" : "failed");
        assert.equal(await act("ran", [id], { id }), "ran");
    }
});

test("NotApplied does not speak for a function around it", async () => {
    const inner = () => act(new NotApplied(), [], { id: "inner" });
    await assert.rejects(guard("outer", inner, { id: "outer", client })(), NotApplied);
    assert.deepEqual([await stateOf("inner"), await stateOf("outer")], ["failed", "unknown"]);
});

test("bad arguments are refused before it runs", async () => {
    for (const argument of [new Date(), () => {}, { a: [Infinity] }, 1n])
        await assert.rejects(act(1, [argument]), /is not JSON/);
    await assert.rejects(act(1, [], { id: () => undefined as never }), /id must be a string/);
    assert.equal(runs, 0);
    await act(1, ["one"], { id: "a" });
    await assert.rejects(act(1, ["other"], { id: "a" }), { code: "id_reused" });
});

test("each spelling of the arguments is one call", async () => {
    const options = { ignore: [1, "signal"] };
    await act(1, [{ to: "ops", n: 1 }], options);
    await act(1, [{ n: 1, to: "ops", cc: undefined, signal: new Map() }, new Map()], options);
    await act(1, [{ to: "ops", n: 1 }, 2, undefined], options);
    assert.equal(runs, 1);
    await act(1, [{ to: "ops", n: 1 }, 2, 3], options);
    assert.equal(runs, 2);
});

test("it keeps the function's name, length, this and types", async () => {
    function refund(this: { fee: number }, order: number) {
        return order - this.fee;
    }
    const shop = { fee: 1, refund: guard("pay", refund, { id: (n) => n.toFixed(), client }) };
    const amount: number = await shop.refund(7);
    assert.deepEqual([amount, shop.refund.name, shop.refund.length], [6, "refund", 1]);
    // @ts-expect-error The order is a number.
    await assert.rejects(shop.refund("7"), TypeError);
    assert.equal(await stateOf("7"), "saved");
});

test("a generator is refused", async () => {
    async function* stream() {}
    assert.throws(() => guard("a", stream), /generator/);
    await assert.rejects(guard("a", () => stream(), { id: "a", client })(), /generator/);
    assert.equal(await stateOf("a"), "unknown");
});

test("repeats wait for a call that is running", async () => {
    let calls: Promise<unknown>[] = [];
    const first = async () => {
        calls = [1, 2, 3].map(() => act("again", [], { waitMs: 60_000 }));
        await assert.rejects(act("again", [], { waitMs: 50 }), Held);
        return "first";
    };
    await act(first);
    assert.deepEqual([await Promise.all(calls), runs], [["first", "first", "first"], 1]);
});
