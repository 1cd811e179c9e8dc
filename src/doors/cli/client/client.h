/* Carries a command's request to the engine in this process, or with --server to the HTTP API. */
#pragma once

#include "doors/cli/cli.h"
#include "doors/cli/client/http.h"
#include "engine/engine.h"

/* The requests that commands make. */
enum ow_ask_kind {
    OW_ASK_SUBMIT,
    OW_ASK_DRY_RUN,
    OW_ASK_CHOOSE_ID, /* Only of a server. */
    OW_ASK_PUT_FILE,
    OW_ASK_ACT,
    OW_ASK_RECORD,
    OW_ASK_EVIDENCE,
    OW_ASK_REVIEW,
    OW_ASK_LIST,
    OW_ASK_ARTICLES,
    OW_ASK_FIND,
    OW_ASK_ADOPT,
    OW_ASK_RELEASE,
};

struct ow_ask {
    enum ow_ask_kind kind;
    struct ow_reference reference;
    const char *action;
    json_t *body; /* The request, the action's body or the filter; may be NULL. */
    int64_t wait_ms;
    const json_t *parts; /* Of a submitted article's files; see article/source/attachments.h. */
    const struct ow_text *bytes; /* Of the part to put, whose digest is the reference's `id`. */
};

static inline bool ow_ask_drives(const struct ow_ask *ask)
{
    return ask->kind == OW_ASK_SUBMIT || ask->kind == OW_ASK_ACT;
}

static inline bool ow_ask_submits(const struct ow_ask *ask)
{
    return ask->kind == OW_ASK_SUBMIT || ask->kind == OW_ASK_DRY_RUN;
}

/* The caller owns `body`: the document that was asked for, or else a whole problem. */
struct ow_response {
    bool ok;
    json_t *body;
};

/* Gives `ask` this run's caller and wait, and refuses options that do not go together. */
enum ow_code ow_ask_complete(const struct ow_cli *cli, struct ow_ask *ask, struct ow_error *err);

struct ow_response ow_client_ask(struct ow_cli *cli, const struct ow_ask *ask);

/* Adds every page of a list, or of the articles, to `items`. It takes `filter`, and returns a new
 * problem or NULL. */
json_t *ow_client_list_all(struct ow_cli *cli, enum ow_ask_kind kind, json_t *filter,
                           json_t *items);

/* The two halves of ow_client_ask(). */
struct ow_response ow_ask_engine(struct ow_cli *cli, const struct ow_ask *ask);
struct ow_response ow_ask_server(struct ow_cli *cli, const struct ow_ask *ask);

/* Their parts, for a line (line.h). */
void ow_engine_ask(struct ow_engine *engine, const char *submitter, const struct ow_ask *ask,
                   const struct ow_listener *listener);
struct ow_response ow_response_of_reply(const struct ow_reply *reply);
void ow_tell_of_serving(const struct ow_cli *cli);
enum ow_code ow_server_request(const struct ow_cli *cli, const struct ow_ask *ask,
                               struct ow_http_transfer **out, struct ow_error *err);
/* Takes `transfer`, which has ended with `result`. */
struct ow_response ow_server_response(const struct ow_cli *cli, const struct ow_ask *ask,
                                      struct ow_http_transfer *transfer, CURLcode result);

typedef struct ow_response ow_asking(void *context, const struct ow_ask *ask);

/* Asks. If the answer is that files are missing, it puts those and asks again. */
struct ow_response ow_ask_with_files(ow_asking *asking, void *context, const struct ow_ask *ask);

struct ow_response ow_response_of_error(const struct ow_error *err);
