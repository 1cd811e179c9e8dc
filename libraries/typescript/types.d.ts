/** The main members of an operation's record. /v1/openapi.json has them all. */
export interface Operation {
    id: string;
    destination: string;
    intent: string;
    subject: string;
    version: string;
    state: string;
    complete: boolean;
    replayed: boolean;
    needs_operator: boolean;
    summary: string;
    next: string;
    result: Record<string, unknown>;
}

export interface Problem {
    code: string;
    detail: string;
    held_by?: string;
    operation?: Operation;
}

export interface ClientOptions {
    /** By default $ONCEWARD_URL. With neither, the first request starts `program`. */
    url?: string;
    /** By default $ONCEWARD_TOKEN. */
    token?: string;
    /** By default `onceward`, on the PATH. */
    program?: string;
    /** For how long a request that gets no answer is repeated: 10,000. */
    patienceMs?: number;
}

export interface Submission {
    destination: string;
    content: unknown;
    intent?: string;
    subject?: string;
    version?: string;
    distinct_from?: string[];
}

export class Client {
    constructor(options?: ClientOptions);
    /** The record, once the operation is not open or needs a person, or after `waitMs` (60,000). */
    submit(id: string, submission: Submission, options?: { waitMs?: number }): Promise<Operation>;
    status(id: string): Promise<Operation>;
    /** Newest first. For the following page, give this one's `next` as `after`. */
    list(
        filters?: Record<string, string | number | boolean>,
    ): Promise<{ operations: Operation[]; next: string | null }>;
    /** Stops the server that it started, as this process's end would. It can be used again. */
    close(): Promise<void>;
}

export interface GuardOptions<Args extends unknown[]> {
    /** With none, the same arguments are a repeat for `repeatWindow`. */
    id?: string | ((...args: Args) => string);
    /** What is no part of the call: arguments by position, members of the first by name, "this". */
    ignore?: (number | string)[];
    /** Whether this error proves, like `NotApplied`, that nothing was done. */
    notApplied?: (error: unknown) => boolean;
    /** Ids of unknown operations that this call does not repeat. */
    distinctFrom?: string[];
    /** How long a repeat waits for a call that is still running: 10,000. */
    waitMs?: number;
    /** After how long a call that has not reported is unknown: "5m". It is not interrupted. */
    timeout?: string;
    /** "10m" */
    repeatWindow?: string;
    client?: Client;
}

/** Makes a repeat of a call return the first one's value, or throw `Held` while that is unknown. */
export function guard<This, Args extends unknown[], Result>(
    name: string,
    action: (this: This, ...args: Args) => Result,
    options?: GuardOptions<NoInfer<Args>>,
): (this: This, ...args: Args) => Promise<Awaited<Result>>;

/** From a guarded function, it means that this call did not run it. */
export class OncewardError extends Error {}

/** Onceward cannot be started or reached, or cannot use its ledger. */
export class Unavailable extends OncewardError {}

/** Onceward changed nothing. `code` says why, and `problem` is its whole answer. */
export class Refused extends OncewardError {
    constructor(problem: Problem);
    code: string;
    problem: Problem;
}

/** It could repeat the operation `heldBy`, which has no `state` here if that was not disclosed. */
export class Held extends Refused {
    heldBy: string | undefined;
    state: string | undefined;
}

/** The call `id` has had its effect, but the ledger has no value to return for it. */
export class NoResult extends OncewardError {
    constructor(id: string);
    id: string;
}

/** Throw it when it is certain that nothing was done. A repeat then runs the function. */
export class NotApplied extends Error {}

/** Likewise, when the service forbade it. The same text is then barred at other doors. */
export class Denied extends NotApplied {}
