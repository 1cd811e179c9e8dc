// The parts of the HTTP API's documents that the console reads; openapi.json has them in full.

export type Fields = Record<string, unknown>;
export type Tone = "good" | "doubt" | "bad" | "person" | "busy" | "plain";
export type Child = Node | string | false | null | undefined | Child[];

export interface Session {
    caller: string;
    roles: string[];
}

export interface Check {
    name: string;
    ok: boolean;
    detail?: string;
    skipped?: boolean;
    reviewed?: string;
    served?: string;
}

export interface Named {
    id: string;
    caller: string;
}

export interface Standing {
    state: string;
    complete: boolean;
}

export interface Article extends Named, Standing {
    destination: string;
    subject: string;
    title?: string;
    url?: string;
    unpublished: boolean;
    last_check?: { at: string; ok: boolean; failed: string[] };
    pending?: Named & { state: string };
}

export interface Rival extends Named {
    state: string;
    created_at: string;
    is_newer: boolean;
}

export interface Denial extends Partial<Named> {
    step: string;
    route: string;
    scope: string;
    at?: string;
    detail?: string;
}

export interface Outcome extends Named, Standing {
    needs_operator: boolean;
    created_at: string;
}

export interface Operation extends Outcome {
    destination: string;
    intent: string;
    subject: string;
    title?: string;
    server?: string;
    version: string;
    reached: string | null;
    summary: string;
    result: Fields;
    duplicates: Fields[];
    attempts: { step: string; route: string; verdict: string | null; at: string }[];
    checks: Check[];
    updated_at: string;
}

export interface Page {
    operations: Operation[];
    next: string | null;
    total?: number;
    partial?: boolean;
    older_titles?: string;
}

export interface Entry {
    at: string;
    kind: string;
    attempt?: number;
    step?: string;
    route?: string;
    by?: string;
    verdict?: string;
    finding?: string;
    job?: string;
    reason?: string;
    state?: string;
    detail?: string;
    absent_through?: number;
    result?: Fields;
    matches?: Fields[];
    checks?: Check[];
}

export interface Call {
    transport: string;
    where?: string;
    request?: Fields;
    before?: Call[];
}
export interface Contract {
    kind: string;
    lifetime_ms?: number;
}

export interface Step {
    name: string;
    reaches: string;
    summary: string;
    result_fields: string[];
    creates?: boolean;
    key?: string;
    applied?: boolean;
    routes: (Call & { name: string; contract: Contract })[];
    job?: Call;
    lookup?: Call & { match?: Fields; absence_is_proof_after_ms?: number };
}

export interface Plan {
    name: string;
    description?: string;
    per_subject: string;
    approval_ms?: number;
    check: string;
    steps: Step[];
    has_changed?: boolean;
    recent?: Outcome[];
    denials?: Denial[];
}

export interface Destination {
    name: string;
    target?: string;
    intents: Plan[];
}

export interface Run {
    change: "same" | "removed" | "added";
    text: string;
}

export interface Review {
    operation: Operation;
    revision: number;
    content: Fields | null;
    target?: string;
    plan?: Plan;
    previous?: {
        id: string;
        caller: string;
        created_at: string;
        difference?: { field: string; runs: Run[] }[];
    };
    rejections: { id: string; caller: string; by: string; note?: string; at: string }[];
    actions: Partial<Record<string, { allowed: boolean; code?: string; reason?: string }>>;
    rivals?: Rival[];
    holds?: "subject" | "content";
    step_to_correct?: string;
    step_in_doubt?: string;
    evidence: Entry[];
}

/** What a view is opened with. `signal` is aborted when the person goes elsewhere. */
export interface Visit {
    session: Session;
    query: URLSearchParams;
    signal: AbortSignal;
}

/** How a form takes its decision. */
export interface Desk {
    session: Session;
    decide(action: string, body: Fields): Promise<void>;
}

declare global {
    interface JSON {
        rawJSON?(text: string): unknown;
    }
}
