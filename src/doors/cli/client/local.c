/* Runs the engine in this process, for as long as one request takes. */
#include <assert.h>
#include <unistd.h>

#include "article/site/server.h"
#include "base/json.h"
#include "base/signals.h"
#include "doors/cli/client/client.h"
#include "doors/cli/show/advice.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/show/progress.h"
#include "doors/problem.h"

struct session {
    const struct ow_cli *cli;
    const struct ow_ask *ask;
    struct event_base *loop;
    struct ow_engine *engine;
    struct ow_progress progress;
    struct ow_response answer; /* No body until the reply has come. */
    bool is_stopping;
    bool has_stopped;
};

struct ow_response ow_response_of_reply(const struct ow_reply *reply)
{
    bool ok = reply->err->code == OW_OK;
    return (struct ow_response){ok, ok ? ow_reply_to_json(reply) : ow_problem_from_reply(reply)};
}

static void on_reply(void *context, const struct ow_reply *reply)
{
    struct session *session = context;
    session->answer = ow_response_of_reply(reply);
}

static void on_progress(void *context, const struct ow_entry *entry)
{
    struct session *session = context;
    ow_progress_add_entry(&session->progress, entry);
}

static void on_stopped(void *context)
{
    struct session *session = context;
    session->has_stopped = true;
}

/* To the ledger this is a crash, which it is made for. */
static _Noreturn void leave_at_once(struct session *session)
{
    ow_progress_end(&session->progress);
    json_t *problem = ow_problem_outcome_unknown(
        session->cli, "onceward was interrupted before it had its answer",
        session->ask->reference.id);
    enum ow_exit status = ow_show_problem(session->cli, problem);
    fflush(stdout);
    _exit((int)status);
}

static void on_signal(void *context)
{
    struct session *session = context;
    if (session->is_stopping)
        leave_at_once(session);
    session->is_stopping = true;
    ow_progress_warn(
        &session->progress,
        "Stopping once the attempt that is out, if any, has its answer. Another Ctrl-C "
        "leaves at once, and its outcome unknown.");
    ow_engine_stop(session->engine, on_stopped, session);
}

static ow_view *const views[] = {[OW_ASK_RECORD] = ow_view_record,
                                 [OW_ASK_EVIDENCE] = ow_view_evidence,
                                 [OW_ASK_REVIEW] = ow_view_review,
                                 [OW_ASK_LIST] = ow_view_list,
                                 [OW_ASK_ARTICLES] = ow_view_articles};

void ow_engine_ask(struct ow_engine *engine, const char *submitter, const struct ow_ask *ask,
                   const struct ow_listener *listener)
{
    const struct ow_actor actor = {.caller = submitter ? submitter : OW_LOCAL_CALLER,
                                   .roles = OW_ROLE_APPROVER | OW_ROLE_OPERATOR};
    const struct ow_reference *reference = &ask->reference;
    struct ow_listener traced = *listener;
    traced.trace = ow_trace_read(getenv(OW_TRACE_VARIABLE));
    switch (ask->kind) {
    case OW_ASK_SUBMIT: ow_engine_submit(engine, &actor, reference->id, ask->body, &traced); break;
    case OW_ASK_DRY_RUN:
        ow_engine_dry_run(engine, &actor, reference->id, ask->body, listener);
        break;
    case OW_ASK_PUT_FILE:
        ow_engine_put_file(engine, &actor, reference->id, ask->bytes, listener);
        break;
    case OW_ASK_ACT:
        ow_engine_act(engine, &actor, reference, ask->action, ask->body, listener);
        break;
    case OW_ASK_FIND: ow_engine_find(engine, &actor, ask->body, listener); break;
    case OW_ASK_ADOPT:
    case OW_ASK_RELEASE:
        ow_engine_reset(engine, &actor, ask->kind == OW_ASK_ADOPT, ask->body, listener);
        break;
    default:
        assert(ask->kind < OW_COUNT(views) && views[ask->kind]);
        ow_engine_read(engine, &actor, views[ask->kind], reference, ask->body, listener);
    }
}

static struct ow_response exchange(void *context, const struct ow_ask *ask)
{
    struct session *session = context;
    struct ow_error err;
    if (session->is_stopping) {
        ow_fail(&err, OW_UNAVAILABLE, "onceward was interrupted; nothing was recorded or sent");
        return ow_response_of_error(&err);
    }
    const char *submitter = ow_ask_submits(session->ask) ? ask->reference.caller : NULL;
    const struct ow_listener listener = {.reply = on_reply,
                                         .progress = on_progress,
                                         .context = session,
                                         .wait_ms = ask->wait_ms,
                                         .stays_for_verdict = true};
    session->answer = (struct ow_response){0};
    ow_engine_ask(session->engine, submitter, ask, &listener);
    while (!session->answer.body || (session->is_stopping && !session->has_stopped))
        ow_progress_turn(&session->progress, session->loop);
    return session->answer;
}

/* The folder that the operation's destination has onceward serve, or NULL. */
static const struct ow_served_folder *folder_to_serve(struct session *session)
{
    struct ow_ask look = *session->ask;
    look.kind = OW_ASK_RECORD;
    json_t *named = ow_ask_submits(session->ask) ? json_incref(session->ask->body)
                                                 : exchange(session, &look).body;
    const struct ow_destination *destination =
        ow_config_destination(session->cli->config, ow_shown(named, "destination"));
    json_decref(named);
    return destination && destination->serves.folder ? &destination->serves : NULL;
}

void ow_tell_of_serving(const struct ow_cli *cli)
{
    ow_show_next(cli, &cli->notes,
                 "The site is up only while onceward serves it. To keep it up: onceward serve");
    if (cli->notes.is_watched)
        ow_print_break(&cli->notes);
}

static struct ow_response drive(struct session *session)
{
    const struct ow_served_folder *served = folder_to_serve(session);
    struct ow_site_server *site = served ? ow_site_server_start(session->loop, served) : NULL;
    struct ow_signals *signals = ow_signals_watch(session->loop, on_signal, session);
    ow_progress_await(&session->progress, "working");

    struct ow_response answer = ow_ask_with_files(exchange, session, session->ask);

    if (ow_engine_has_notices_out(session->engine))
        ow_progress_await(&session->progress, "sending a notice");
    while (ow_engine_has_notices_out(session->engine))
        ow_progress_turn(&session->progress, session->loop);
    ow_progress_end(&session->progress);
    if (site && ow_site_server_listens(site) && ow_json_text(answer.body, "reached"))
        ow_tell_of_serving(session->cli);
    ow_signals_free(signals);
    ow_site_server_free(site);
    return answer;
}

struct ow_response ow_ask_engine(struct ow_cli *cli, const struct ow_ask *ask)
{
    struct ow_error err;
    if (ow_cli_configure(cli, &err) != OW_OK)
        return ow_response_of_error(&err);
    struct session session = {.cli = cli,
                              .ask = ask,
                              .loop = ow_must(event_base_new()),
                              .progress.terminal = &cli->notes};
    const struct ow_engine_options options = {.config = cli->config,
                                              .program = cli->program,
                                              .is_dry = ask->kind == OW_ASK_DRY_RUN,
                                              .only_reads =
                                                  ask->kind < OW_COUNT(views) && views[ask->kind]};
    struct ow_response answer;
    if (ow_engine_open(session.loop, &options, &session.engine, &err) != OW_OK)
        answer = ow_response_of_error(&err);
    else
        answer = ow_ask_drives(ask) || options.is_dry ? drive(&session) : exchange(&session, ask);
    ow_engine_close(session.engine);
    event_base_free(session.loop);
    return answer;
}
