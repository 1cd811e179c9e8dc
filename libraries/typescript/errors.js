/** @import { Problem } from "./types.js" */

export class OncewardError extends Error {
  name = "OncewardError";
}

export class Unavailable extends OncewardError {
  name = "Unavailable";
}

export class Refused extends OncewardError {
  name = "Refused";

  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.detail);
    this.code = problem.code;
    this.problem = problem;
  }
}

export class Held extends Refused {
  name = "Held";

  /** @param {Problem} problem */
  constructor(problem) {
    super(problem);
    const look = problem.held_by ? `See \`onceward status ${problem.held_by}\`.` : "";
    this.message =
      `${problem.detail.replace(/\.$/, "")}. ${problem.operation?.next ?? look}`.trim();
    this.heldBy = problem.held_by;
    this.state = problem.operation?.state;
  }
}

export class NoResult extends OncewardError {
  name = "NoResult";

  /** @param {string} id */
  constructor(id) {
    super(`${id} was applied earlier, and its result is not kept. Treat it as done.`);
    this.id = id;
  }
}

export class NotApplied extends Error {
  name = "NotApplied";
}

export class Denied extends NotApplied {
  name = "Denied";
}
