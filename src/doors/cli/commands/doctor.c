/* `onceward doctor`: whether the configuration would work, found out without any effect. It builds
 * one report, which is the JSON answer and the source of the text. */
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "config/proxied.h"
#include "config/template.h"
#include "config/witness.h"
#include "config/wrapped.h"
#include "doors/cli/commands/commands.h"
#include "doors/cli/show/problem.h"
#include "doors/cli/show/progress.h"
#include "doors/cli/show/record.h"
#include "engine/engine.h"
#include "engine/loop/preliminaries.h"
#include "engine/transactions/restoration.h"
#include "ledger/upkeep.h"
#include "report/report.h"

enum { INDENT = 2, DETAIL_BYTES_MAX = 4096 };

struct doctor {
    struct event_base *loop;
    struct ow_routes *routes;
    const struct ow_secrets *secrets;
    size_t probes_out;
    size_t faults;
    size_t untried;        /* Intents that have no reads for `doctor`. */
    bool may_have_written; /* One of those reads is a command, or a POST. */
};

struct probe {
    struct doctor *doctor;
    json_t *finding;             /* Its place in the report. */
    struct ow_identity identity; /* These two are for an intent's own reads. */
    struct ow_preliminary_run *preliminaries;
};

static void record_finding(struct doctor *doctor, json_t *finding, bool ok, const char *detail)
{
    json_object_set_new(finding, "ok", json_boolean(ok));
    char *line = ow_excerpt(detail, strlen(detail), DETAIL_BYTES_MAX); /* Paths are any bytes. */
    ow_json_set_text(finding, "detail", line);
    free(line);
    doctor->faults += !ok;
}

static void on_probed(void *context, bool ok, const char *detail)
{
    struct probe *probe = context;
    record_finding(probe->doctor, probe->finding, ok, detail);
    probe->doctor->probes_out--;
    ow_preliminaries_free(probe->preliminaries);
    free(probe);
}

static struct probe *probe_new(struct doctor *doctor, json_t *probes, const char *name)
{
    struct probe *probe = ow_alloc(1, sizeof *probe);
    *probe = (struct probe){.doctor = doctor, .finding = json_pack("{s:s}", "name", name)};
    json_array_append_new(probes, probe->finding);
    doctor->probes_out++;
    return probe;
}

static void start_probe(struct doctor *doctor, json_t *probes, const char *name,
                        const struct ow_call *call)
{
    static const char *const needs_files[] = {"file", "files", "multipart", NULL};
    struct probe *probe = probe_new(doctor, probes, name);
    json_t *request = NULL;
    struct ow_error err;
    if (ow_template_render_sample(call->request, &request, &err) == OW_OK) {
        for (const char *const *key = needs_files; *key; key++)
            json_object_del(request, *key);
        ow_routes_probe(doctor->routes, call, request, on_probed, probe);
    } else {
        on_probed(probe, false, err.message);
    }
    json_decref(request);
}

static void try_lookup(struct doctor *doctor, json_t *probes, const struct ow_lookup *lookup)
{
    start_probe(doctor, probes, "lookup", &lookup->call);
    json_t *request = NULL;
    if (lookup->call.transport == OW_TRANSPORT_HTTP && lookup->items &&
        ow_template_render_sample(lookup->call.request, &request, &(struct ow_error){0}) == OW_OK)
        ow_routes_try_paging(doctor->routes, lookup, request, on_probed,
                             probe_new(doctor, probes, "paging"));
    json_decref(request);
}

static struct ow_values sample_values(const void *context)
{
    const struct probe *probe = context;
    return (struct ow_values){.identity = &probe->identity, .key = OW_HARMLESS_WORD};
}

static void on_tried(void *context, const struct ow_outcome *outcome)
{
    bool ok = outcome->verdict == OW_VERDICT_APPLIED;
    on_probed(context, ok, ok ? "the service answers as expected" : outcome->detail);
}

static bool is_plain_read(const struct ow_call *call)
{
    json_t *request = NULL;
    (void)ow_template_render_sample(call->request, &request, &(struct ow_error){0});
    const char *method = ow_json_text(request, "method");
    bool is_plain = ow_same(method, "GET") || ow_same(method, "HEAD") ||
                    call->transport == OW_TRANSPORT_GIT || call->transport == OW_TRANSPORT_IMAP;
    json_decref(request);
    return is_plain;
}

static void try_access(struct doctor *doctor, json_t *probes, const struct ow_intent *intent)
{
    doctor->untried += intent->doctor.count == 0;
    if (intent->doctor.count == 0)
        return;
    for (const struct ow_preliminary *it = intent->doctor.items;
         it < intent->doctor.items + intent->doctor.count; it++)
        doctor->may_have_written |= !it->guard.reason && !is_plain_read(&it->request.call);
    struct probe *probe = probe_new(doctor, probes, "access");
    probe->identity = (struct ow_identity){.caller = OW_LOCAL_CALLER,
                                           .id = OW_HARMLESS_WORD,
                                           .destination = intent->destination,
                                           .intent = intent->name,
                                           .subject = OW_HARMLESS_WORD,
                                           .version = OW_HARMLESS_WORD};
    probe->preliminaries = ow_preliminaries_new(&(struct ow_preliminary_terms){
        .routes = doctor->routes,
        .secrets = doctor->secrets,
        .preliminaries = &intent->doctor,
        .deadline_at = INT64_MAX, /* Each read has its own time-out. */
        .values = sample_values,
        .done = on_tried,
        .context = probe,
    });
    ow_preliminaries_run(probe->preliminaries);
}

static json_t *examine_step(struct doctor *doctor, const struct ow_intent *intent,
                            const struct ow_step *step)
{
    json_t *probes = json_array();
    json_t *report = json_pack("{s:s, s:s, s:s, s:o}", "destination", intent->destination, "intent",
                               intent->name, "step", step->name, "probes", probes);
    json_object_update_new(report, ow_after_lost_answer(step));
    if (step == intent->steps)
        try_access(doctor, probes, intent);
    for (size_t i = 0; i < step->route_count; i++)
        start_probe(doctor, probes, step->routes[i].name, &step->routes[i].call);
    if (step->poll)
        start_probe(doctor, probes, "job", &step->poll->call);
    if (step->lookup)
        try_lookup(doctor, probes, step->lookup);
    if (step == &intent->steps[intent->step_count - 1] && intent->check.kind == OW_CHECK_READBACK)
        start_probe(doctor, probes, "readback", &intent->check.call);
    return report;
}

static json_t *examine_wrapped_tool(struct doctor *doctor, const struct ow_wrapped_tool *tool)
{
    const struct ow_intent *intent = &tool->intent;
    const struct ow_lookup *lookup = intent->steps->lookup;
    json_t *finding = json_pack("{s:s}", "name", "tools");
    json_t *report =
        json_pack("{s:s, s:s, s:s, s:[o]}", "destination", intent->destination, "intent",
                  intent->name, "step", intent->steps->name, "probes", finding);
    json_t *tools = ow_witness_tools(intent->destination);
    char *fault = tools ? ow_wrapped_tool_misspelling(tool, tools) : NULL;
    record_finding(doctor, finding, !fault,
                   fault   ? fault
                   : tools ? "the server had them when it last ran"
                           : "not checked: no `wrap` of this very name has listed its tools here");
    free(fault);
    json_decref(tools);
    if (lookup && !lookup->needs_wrapped_server)
        try_lookup(doctor, json_object_get(report, "probes"), lookup);
    ow_json_set_text(report, "after_lost_answer", lookup ? "looked_up" : "left_to_a_person");
    ow_json_set_text(report, "summary",
                     lookup ? "After a lost answer it is looked up; until that settles it, its "
                              "retries are held."
                            : "After a lost answer its retries are held.");
    return report;
}

static json_t *examine_proxied_path(struct doctor *doctor, const struct ow_intent *intent)
{
    const struct ow_lookup *lookup = intent->steps->lookup;
    json_t *report = json_pack(
        "{s:s, s:s, s:s, s:[], s:s, s:s}", "destination", intent->destination, "intent",
        intent->name, "step", intent->steps->name, "probes", "after_lost_answer",
        lookup ? "looked_up" : "left_to_a_person", "summary",
        lookup ? "After a lost answer it is looked up; until that settles it, its repeats wait."
               : "After a lost answer its repeats are refused, until a person settles it.");
    if (lookup)
        try_lookup(doctor, json_object_get(report, "probes"), lookup);
    return report;
}

static json_t *examine_steps(struct doctor *doctor, const struct ow_cli *cli)
{
    const struct ow_config *config = cli->config;
    json_t *steps = json_array();
    doctor->secrets = &config->secrets;
    doctor->routes = ow_routes_new(doctor->loop, &config->limits, &config->secrets);
    for (size_t i = 0; i < config->destination_count; i++) {
        const struct ow_destination *destination = &config->destinations[i];
        for (const struct ow_intent *intent = destination->intents;
             intent < destination->intents + destination->intent_count; intent++)
            for (size_t step = 0; !intent->base && step < intent->step_count; step++)
                json_array_append_new(steps, examine_step(doctor, intent, &intent->steps[step]));
    }
    for (const struct ow_wrapped_tool *tool = config->wrapped_tools; tool; tool = tool->next)
        json_array_append_new(steps, examine_wrapped_tool(doctor, tool));
    for (const struct ow_proxied_path *path = config->proxied_paths; path; path = path->next)
        json_array_append_new(steps, examine_proxied_path(doctor, &path->intent));
    struct ow_progress progress = {.terminal = &cli->notes};
    ow_progress_await(&progress, "reaching the destinations");
    while (doctor->probes_out > 0)
        ow_progress_turn(&progress, doctor->loop);
    ow_progress_end(&progress);
    ow_routes_free(doctor->routes);
    return steps;
}

static enum ow_code check_gap(struct ow_store *store, void *config, struct ow_error *err)
{
    return ow_gap_check(
        &(struct ow_transaction){.store = store, .age.may_have_gap = true, .config = config}, err);
}

static enum ow_code examine_ledger(struct doctor *doctor, const struct ow_cli *cli, json_t *finding)
{
    const struct ow_engine_options options = {.config = cli->config, .program = cli->program};
    struct ow_engine *engine = NULL;
    struct ow_error err;
    enum ow_code code = ow_engine_open(doctor->loop, &options, &engine, &err);
    ow_engine_close(engine);
    size_t count = 0;
    if (code == OW_OK)
        code = ow_ledger_examine(cli->config->ledger, &count, &err);
    if (code == OW_OK)
        code = ow_ledger_change(cli->config->ledger, check_gap, cli->config, &err);
    char *sound = ow_format("%s: %zu operation%s, and no damage", cli->config->ledger_name, count,
                            count == 1 ? "" : "s");
    record_finding(doctor, finding, code == OW_OK, code == OW_OK ? sound : err.message);
    free(sound);
    return code;
}

static const char *conclusion(const struct doctor *doctor)
{
    if (doctor->faults > 0)
        return "Mend what is marked above, and run this again.";
    if (doctor->untried == 0)
        return "All can be reached, and the credentials are accepted.";
    return "All can be reached. Credentials were tried only where a line "
           "says \"access\".";
}

static void show_for_people(const struct ow_terminal *out, const json_t *report,
                            const struct doctor *doctor)
{
    ow_print_line(out, OW_STRONG, "onceward %s", ONCEWARD_VERSION);
    ow_show_check(out, json_object_get(report, "config"));
    ow_show_check(out, json_object_get(report, "ledger"));
    const json_t *steps = json_object_get(report, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        const json_t *probes = json_object_get(step, "probes");
        ow_print_break(out);
        ow_print_line(out, OW_STRONG, "%s.%s, step %s", ow_shown(step, "destination"),
                      ow_shown(step, "intent"), ow_shown(step, "step"));
        for (size_t probe = 0; probe < json_array_size(probes); probe++)
            ow_show_check(out, json_array_get(probes, probe));
        ow_print_padded(out, OW_PLAIN, INDENT, "");
        ow_print_wrapped(out, OW_PLAIN, INDENT, ow_shown(step, "summary"));
    }
    ow_print_break(out);
    char *last = ow_format("%s %s", conclusion(doctor),
                           doctor->may_have_written
                               ? "No step was sent, but not every request under `doctor` is a GET."
                               : "Nothing was changed.");
    ow_print_marked(out, doctor->faults > 0 ? OW_BAD : OW_GOOD, last);
    free(last);
}

enum ow_exit ow_run_doctor(struct ow_cli *cli)
{
    struct ow_error err;
    if (ow_cli_configure(cli, &err) != OW_OK)
        return ow_show_error(cli, &err);
    struct doctor doctor = {.loop = ow_must(event_base_new())};
    json_t *config = json_pack("{s:s}", "name", "config");
    json_t *ledger = json_pack("{s:s}", "name", "ledger");
    record_finding(&doctor, config, true,
                   cli->config->path ? cli->config->path : "no file, so the defaults");
    enum ow_code code = examine_ledger(&doctor, cli, ledger);
    json_t *steps = examine_steps(&doctor, cli);
    event_base_free(doctor.loop);

    json_t *report = json_pack("{s:b, s:o, s:o, s:o}", "ok", doctor.faults == 0, "config", config,
                               "ledger", ledger, "steps", steps);
    if (cli->wants_json)
        ow_print_json(&cli->out, report);
    else
        show_for_people(&cli->out, report, &doctor);
    json_decref(report);
    if (code != OW_OK)
        return ow_exit_of_code(code);
    return doctor.faults > 0 ? OW_EXIT_INTERNAL : OW_EXIT_OK;
}
