/* `run`: asks whether a command may run, runs it, and reports. Standard output is the command's. */
#include <paths.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/show/advice.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/values.h"
#include "doors/run/foreground.h"
#include "doors/run/transcript.h"

#define NO_TIMEOUT_MS (365 * OW_DAY_MS)
#define CHECK_TIMEOUT_MS OW_MINUTE_MS

enum { CHECK_FINDS_NOTHING = 1, STATUS_MAX = 255, NEVER = -1 };

struct run {
    const struct ow_cli *cli;
    struct ow_run_session session;
    struct ow_carried_call call;
    json_t *not_applied; /* Exit statuses; may be NULL. */
    int64_t absence_after_ms;
};

static void note(const struct run *run, enum ow_style style, const char *words)
{
    ow_print_line(&run->cli->notes, style, "onceward: %s: %s", run->call.id, words);
}

static void tell_of_record(const struct run *run, const json_t *record)
{
    note(run, OW_WARNING, ow_shown(record, "summary"));
    ow_show_next(run->cli, &run->cli->notes, ow_shown(record, "next"));
}

static enum ow_code ask(struct run *run)
{
    struct ow_listener listener = ow_run_listener(&run->session);
    listener.trace = ow_trace_read(getenv(OW_TRACE_VARIABLE));
    ow_engine_carry(run->session.engine, OW_LOCAL_CALLER, &run->call, &listener);
    return ow_run_await(&run->session);
}

static enum ow_verdict verdict_of(const struct run *run, const struct ow_foreground_ending *ending)
{
    if (ending->how != OW_FOREGROUND_EXITED)
        return ending->how == OW_FOREGROUND_NOT_STARTED ? OW_VERDICT_NOT_SENT : OW_VERDICT_UNKNOWN;
    for (size_t i = 0; i < json_array_size(run->not_applied); i++)
        if (json_integer_value(json_array_get(run->not_applied, i)) == ending->status)
            return OW_VERDICT_NOT_SENT;
    return ending->status == 0 ? OW_VERDICT_APPLIED : OW_VERDICT_UNKNOWN;
}

/* The caller frees it. */
static char *describe(const struct ow_foreground_ending *ending)
{
    switch (ending->how) {
    case OW_FOREGROUND_NOT_STARTED: return ow_copy(ending->trouble.message);
    case OW_FOREGROUND_EXITED: return ow_format("it exited with status %d", ending->status);
    case OW_FOREGROUND_KILLED:
        return ow_format("it was killed or interrupted, with status %d", ending->status);
    case OW_FOREGROUND_TIMED_OUT: break;
    }
    return ow_copy("it was ended at its time-out");
}

static int carry_out(struct run *run)
{
    struct ow_run_session *session = &run->session;
    size_t attempt = session->attempt.number;
    struct ow_transcript transcript = {.session = session, .serial = session->attempt.serial};
    const struct ow_foreground_ending ending = ow_foreground_run(
        session->loop, &(struct ow_foreground_job){run->cli->operands, run->call.timeout_ms,
                                                   ow_transcript_add, &transcript, true});
    struct ow_text answer = ow_transcript_end(&transcript, ending.status);
    char *detail = describe(&ending);
    const struct ow_carried_outcome outcome = {
        .attempt = attempt,
        .verdict = verdict_of(run, &ending),
        .detail = detail,
        .answer = ending.how == OW_FOREGROUND_EXITED ? &answer : NULL};
    const struct ow_listener listener = ow_run_listener(session);
    ow_engine_report_carried(session->engine, OW_LOCAL_CALLER, run->call.id, &outcome, &listener);
    if (ow_run_await(session) != OW_OK) {
        note(run, OW_BAD, "its outcome could not be recorded, so a repeat will find it unknown");
        ow_show_problem(run->cli, session->document);
    } else if (ending.how == OW_FOREGROUND_NOT_STARTED) {
        note(run, OW_BAD, detail);
    } else if (outcome.verdict == OW_VERDICT_UNKNOWN &&
               (!outcome.answer || run->cli->notes.is_watched)) {
        tell_of_record(run, session->document);
    }
    free(detail);
    ow_text_free(&answer);
    bool is_cut_short = ending.how == OW_FOREGROUND_TIMED_OUT ||
                        (ending.how == OW_FOREGROUND_KILLED && ending.status == 0);
    return is_cut_short ? OW_EXIT_UNKNOWN : ending.status;
}

static void pass_complaints(void *unused, int stream, const char *bytes, size_t length)
{
    (void)unused;
    if (stream == STDERR_FILENO)
        fwrite(bytes, 1, length, stderr);
}

/* Returns how it settles the doubt, or NULL. */
static const char *check(const struct run *run, const char *command)
{
    json_t *argv = json_pack("[sss]", _PATH_BSHELL, "-c", command);
    bool may_prove_absence = run->absence_after_ms != NEVER &&
                             ow_now() >= run->session.doubted_since_at + run->absence_after_ms;
    const struct ow_foreground_ending ending = ow_foreground_run(
        run->session.loop,
        &(struct ow_foreground_job){argv, CHECK_TIMEOUT_MS, pass_complaints, NULL, false});
    json_decref(argv);
    bool finds_nothing = ending.how == OW_FOREGROUND_EXITED && ending.status == CHECK_FINDS_NOTHING;
    if (ending.how == OW_FOREGROUND_EXITED && ending.status == 0)
        return "applied";
    if (finds_nothing && may_prove_absence)
        return "not_applied";
    note(run, OW_WARNING,
         !finds_nothing ? "the check failed, with neither status 0 nor 1"
         : run->absence_after_ms == NEVER
             ? "the check found nothing, which is no proof without --absence-is-proof-after"
             : "the check found nothing, but it is too early for that to be proof");
    return NULL;
}

/* A repeat beside ours may settle it first, so whatever comes of this, we ask again. */
static enum ow_code settle_by_check(struct run *run, const char *command)
{
    struct ow_run_session *session = &run->session;
    const char *outcome = check(run, command);
    if (!outcome)
        return OW_OK;
    json_t *body = json_pack(
        "{ss sI ss}", "outcome", outcome, "attempt",
        (json_int_t)json_array_size(json_object_get(session->document, "attempts")), "note",
        ow_same(outcome, "applied") ? "its --check found it" : "its --check found nothing");
    const struct ow_listener listener = ow_run_listener(session);
    ow_engine_act(session->engine, &(struct ow_actor){OW_LOCAL_CALLER, OW_ROLE_OPERATOR},
                  &(struct ow_reference){.id = run->call.id}, "resolve", body, &listener);
    json_decref(body);
    ow_run_await(session);
    return ask(run);
}

static int replay(struct run *run)
{
    json_t *record = json_incref(run->session.document);
    bool is_whole = false;
    int status = ow_transcript_replay(&run->session, &is_whole);
    if (status != 0 || !is_whole || run->cli->notes.is_watched)
        note(run, OW_FAINT,
             is_whole ? "not run again; that was the output of its earlier run"
                      : "not run again; that was the start of the output of its earlier run");
    if (status != 0)
        tell_of_record(run, record);
    json_decref(record);
    return status;
}

static int refuse(const struct run *run)
{
    const json_t *record = run->session.document;
    const char *state = ow_shown(record, "state");
    if (json_is_true(json_object_get(record, "complete"))) {
        note(run, OW_FAINT, "not run again: it was applied, and its output is not kept");
        return OW_EXIT_OK;
    }
    note(run, OW_BAD, "not run");
    tell_of_record(run, record);
    return ow_same(state, "unknown") || ow_same(state, "abandoned") ? OW_EXIT_UNKNOWN
           : ow_same(state, "denied")                               ? OW_EXIT_DENIED
           : ow_same(state, "cancelled")                            ? OW_EXIT_ENDED
                                                                    : OW_EXIT_OPEN;
}

static int guard(struct run *run)
{
    struct ow_run_session *session = &run->session;
    const char *command = ow_cli_option(run->cli, OW_OPTION_CHECK);
    if (ask(run) != OW_OK ||
        (command && session->doubted_since_at && settle_by_check(run, command) != OW_OK))
        return (int)ow_show_problem(run->cli, session->document);
    if (session->attempt.number)
        return carry_out(run);
    return session->answer.bytes ? replay(run) : refuse(run);
}

static enum ow_code read_options(struct run *run, struct ow_error *err)
{
    const struct ow_cli *cli = run->cli;
    if (cli->options[OW_OPTION_ABSENCE_IS_PROOF_AFTER] && !cli->options[OW_OPTION_CHECK])
        return ow_fail(err, OW_INVALID, "--absence-is-proof-after is about a check; add --check");
    if (ow_cli_duration(cli, OW_OPTION_TIMEOUT, 1, &run->call.timeout_ms, err) != OW_OK ||
        ow_cli_duration(cli, OW_OPTION_ABSENCE_IS_PROOF_AFTER, 0, &run->absence_after_ms, err) !=
            OW_OK)
        return err->code;
    return ow_cli_statuses(run->not_applied, 1, STATUS_MAX, err);
}

enum ow_exit ow_run_run(struct ow_cli *cli)
{
    json_t *arguments = json_pack("{sO}", "argv", cli->operands);
    struct run run = {.cli = cli,
                      .session.loop = ow_must(event_base_new()),
                      .call = {.destination = OW_COMMANDS,
                               .name = "run",
                               .id = ow_cli_option(cli, OW_OPTION_ID),
                               .arguments = arguments,
                               .distinct_from = cli->options[OW_OPTION_DISTINCT_FROM],
                               .timeout_ms = NO_TIMEOUT_MS},
                      .not_applied = ow_cli_words(cli, OW_OPTION_NOT_APPLIED),
                      .absence_after_ms = NEVER};
    struct ow_error err;
    setenv("ONCEWARD_ID", run.call.id, true);
    bool is_ready =
        read_options(&run, &err) == OW_OK &&
        ow_cli_configure_steadily(cli, OW_COMMANDS, &err) == OW_OK &&
        ow_engine_open(run.session.loop,
                       &(struct ow_engine_options){.config = cli->config,
                                                   .program = cli->program,
                                                   .guarded = {OW_COMMANDS, run.call.id}},
                       &run.session.engine, &err) == OW_OK;
    int status = is_ready ? guard(&run) : (int)ow_show_error(cli, &err);
    if (run.session.output_error) {
        ow_print_line(&cli->notes, OW_BAD, "onceward: cannot write the command's output: %s",
                      strerror(run.session.output_error));
        status = status ? status : OW_EXIT_INTERNAL;
    }
    ow_run_session_close(&run.session);
    json_decref(run.not_applied);
    json_decref(arguments);
    return (enum ow_exit)status;
}
