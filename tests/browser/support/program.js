// The built program, serving the console from a folder of its own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const PROGRAM = resolve(process.env.ONCEWARD ?? "build/onceward");

/** @param {string[]} words @param {string} folder */
export function launch(words, folder) {
  const child = spawn(PROGRAM, words, {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder },
  });
  const exited = once(child, "exit");
  let log = "";
  child.stderr.on("data", (text) => (log += text));

  return {
    pid: child.pid,

    async stop() {
      child.kill("SIGTERM");
      const [status] = await exited;
      if (status !== 0) throw new Error(`onceward ended with ${status}:\n${log}`);
    },

    /** @type {(stream: "stdout" | "stderr", pattern: RegExp) => Promise<string>} */
    async prints(stream, pattern) {
      for await (const line of createInterface({ input: child[stream] })) {
        const found = pattern.exec(line)?.[1];
        if (found) return found;
      }
      throw new Error(`onceward printed no ${pattern}:\n${log}`);
    },
  };
}

/**
 * Returns once the command has printed the console's link.
 * @param {string[]} words
 * @param {object} [config]
 */
export async function startOnceward(words, config) {
  const folder = mkdtempSync(join(tmpdir(), "onceward-browser-"));
  if (config) writeFileSync(join(folder, "onceward.yaml"), JSON.stringify(config));
  let server = launch(words, folder);
  const link = await server.prints("stdout", /^The console: (.*)/);
  return {
    link,
    url: new URL(link).origin,
    stop: () => server.stop().finally(() => rmSync(folder, { recursive: true, force: true })),

    /** `serve` at the same address, on the same ledger. @param {object} changed */
    async restart(changed) {
      await server.stop();
      writeFileSync(join(folder, "onceward.yaml"), JSON.stringify(changed));
      server = launch(["serve", "--listen", new URL(link).host], folder);
      await server.prints("stdout", /^The console: (.*)/);
    },

    /**
     * One call through `wrap`, on the same ledger, to a server that denies everything.
     * @param {string} name
     * @param {object} content
     */
    callDeniedTool(name, content) {
      const error = { code: -32603, message: "Forbidden" };
      const server = `require("readline").createInterface(process.stdin).on("line", (line) =>
        console.log(JSON.stringify({ id: JSON.parse(line).id, error: ${JSON.stringify(error)} })))`;
      const call = { id: 1, method: "tools/call", params: { name, arguments: content } };
      execFileSync(PROGRAM, ["wrap", "--name", "tools", "--", process.execPath, "-e", server], {
        cwd: folder,
        env: { HOME: folder },
        input: `${JSON.stringify(call)}\n`,
      });
    },

    /** A proxy on the same ledger. @param {string} upstream */
    async startProxy(upstream) {
      const proxy = launch(["proxy", "--upstream", upstream, "--listen", "127.0.0.1:0"], folder);
      return { url: await proxy.prints("stderr", /listening on ([^"]*)/), stop: proxy.stop };
    },
  };
}
