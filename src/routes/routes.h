/* A request in, a verdict out. Nothing here blocks the loop, or decides what to do next. A request
 * is repeated only after a 401 to a kept OAuth token, or after git's first failed login, where the
 * key's ref makes that safe.
 *
 * A rendered request is a JSON object, borrowed only for the call:
 *   http  {method, url, follow?, headers?: {name: text}, auth?, signature?, and at most one of
 *          json: any, form: {name: any}, body: text, file,
 *          multipart: {name: text or {file or base64, name?, type?}}}
 *   exec  {argv: [text], env?: {name: text}, stdin?: text}
 *   file  {path, text or removes, former?, files?: [{name, file}], folder?}
 *   mcp   {tool, arguments?, answer?, and argv with env?, or url with headers? and auth?, or
 *          neither}
 *   git   {remote, path, bundle?, branch?}, and to send: {branch, text or removes, message,
 *          author, former?, replaces?, absent?: [path], unique?: {name: text},
 *          files?: [{name, file}], check?: [text]}
 *   smtp  {url, user?, password?, from, to, cc?, bcc?, reply_to?, subject, text, message_id}
 *   imap  {url, user?, password?, search: {header: text}}
 *
 * A `file` names one of the send's attachments, and can name nothing else.
 *
 * Each callback runs once, on the loop, and never before the call returns. What it is given is
 * borrowed, and holds no secret. Every `detail` is one short line. */
#pragma once

#include <event2/event.h>

#include "routes/answer.h"

enum { OW_DETAIL_BYTES_MAX = 400 };

struct ow_routes;

/* `limits` and `secrets` must outlive it. It is cheap: a transport starts at its first use. */
struct ow_routes *ow_routes_new(struct event_base *loop, const struct ow_limits *limits,
                                const struct ow_secrets *secrets);

/* Where an `mcp` call that names no server goes. `connection` must outlive the routes. */
struct ow_mcp_connection;
void ow_routes_use_connection(struct ow_routes *routes, const struct ow_mcp_connection *connection);

/* Drops whatever is still running, children too, without its callback. Accepts NULL. */
void ow_routes_free(struct ow_routes *routes);

struct ow_sending {
    const struct ow_route *route;
    const json_t *request;
    const char *key;
    int64_t deadline_at;     /* No byte leaves after it, and the answer is awaited no longer. */
    const char *attachments; /* The folder that has them; may be NULL. */
};

struct ow_outcome {
    enum ow_verdict verdict;
    const char *detail;
    bool has_warning;        /* It was applied, but `detail` tells of an error that followed. */
    const char *overwritten; /* What else a file held ("" if no text); may be NULL. */
    json_t *result;          /* When applied: every field of the route's `result`. */
    int64_t retry_after_ms;  /* What the service asked for, or 0. */
    int status;              /* Of the answer, in its transport's terms; 0 if there was none. */
};

typedef void ow_sent(void *context, const struct ow_outcome *outcome);
void ow_routes_send(struct ow_routes *routes, const struct ow_sending *sending, ow_sent *done,
                    void *context);

/* The verdict on a send that a door has carried itself, by the same rules as on any other. */
enum ow_verdict ow_route_judge(const struct ow_route *route, enum ow_ending ending, int status);

/* Takes the place of ow_routes_send() for a step's own writes, so that a drill can intervene. */
struct ow_detour {
    void (*send)(void *detour_context, struct ow_routes *routes, const struct ow_step *step,
                 const struct ow_sending *sending, ow_sent *done, void *context);
    void *context;
};

/* A read-only request, and conditions on its answer, as conditions.h describes them. */
struct ow_question {
    const json_t *request;
    const json_t *conditions;
    const char *key;
    int64_t created_at; /* The operation's, for a lookup's `since`; with 0 it reads everything. */
};

struct ow_sighting {
    enum ow_finding finding;
    const char *detail;
    json_t *matches; /* When found: the `result` of each match, in the service's order. */
    size_t pages;    /* That were asked for. */
    bool is_partial; /* When found: the rest of the list was not read. */
    bool is_misread; /* When it failed: an answer came, but is not as the lookup describes it. */
    int64_t retry_after_ms;
};

typedef void ow_looked(void *context, const struct ow_sighting *sighting);
void ow_routes_look(struct ow_routes *routes, const struct ow_lookup *lookup,
                    const struct ow_question *question, ow_looked *done, void *context);

typedef void ow_compared(void *context, bool ok, const char *detail, int64_t retry_after_ms);

/* `ok` if the answer meets every condition; else `detail` names the first that it does not. */
void ow_routes_read_back(struct ow_routes *routes, const struct ow_call *call,
                         const struct ow_question *question, ow_compared *done, void *context);

struct ow_job_news {
    enum ow_job_state state;
    const char *detail;
    json_t *result; /* When it is done. */
    int64_t retry_after_ms;
};

/* The question's conditions say when the job is done, and `failed`, which may be NULL, when not. */
typedef void ow_polled(void *context, const struct ow_job_news *news);
void ow_routes_poll(struct ow_routes *routes, const struct ow_poll *poll,
                    const struct ow_question *question, const json_t *failed, ow_polled *done,
                    void *context);

typedef void ow_answered(void *context, bool ok, const char *detail);

/* Whether the request could leave, without making it: a connection and a TLS handshake, a program
 * that can be run, a folder that can be written. */
void ow_routes_probe(struct ow_routes *routes, const struct ow_call *call, const json_t *request,
                     ow_answered *done, void *context);

/* Reads the first two pages of a lookup's list. Not `ok` only if an answer came that is not as the
 * lookup describes it: a sample request may well be refused. */
void ow_routes_try_paging(struct ow_routes *routes, const struct ow_lookup *lookup,
                          const json_t *request, ow_answered *done, void *context);

/* Runs a child of the engine's own, under the same care as `exec`. If it exited with 0 and wrote
 * JSON, that is `output`; else `output` is NULL and `detail` says how it ended. Secrets are not
 * hidden in `output`, which may be content on its way out: hide them in what is to be recorded. */
struct ow_subprocess {
    const char *const *argv; /* Ends with NULL. */
    const json_t *input;
    int64_t timeout_ms;
    size_t output_bytes_max;
};

typedef void ow_subprocess_done(void *context, json_t *output, const char *detail);
void ow_routes_run_subprocess(struct ow_routes *routes, const struct ow_subprocess *subprocess,
                              ow_subprocess_done *done, void *context);
