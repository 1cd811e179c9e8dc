// JavaScript that tsc checks against types.d.ts, so that installing from git needs no build.
export { Client } from "./client.js";
export * from "./errors.js";
export { guard } from "./guard.js";
