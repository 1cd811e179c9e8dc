#include "drill/drill.h"

#include <signal.h>
#include <sys/stat.h>

#include "article/site/server.h"
#include "base/file.h"
#include "base/json.h"
#include "base/log.h"
#include "base/signals.h"
#include "base/words.h"
#include "drill/trial/row.h"
#include "drill/trial/trial.h"
#include "drill/worker.h"

enum { MARK_DIGITS = 6 };

struct drill {
    struct ow_ground ground;
    const struct ow_destination *destination;
    const struct ow_intent *intents;
    size_t intent_count;
    struct ow_signals *signals; /* NULL after the first one. */
    bool is_interrupted;
    bool has_passed_a_fault;
    json_t *rows;
    json_t *made;
    size_t totals[OW_CASE_NOT_TESTED + 1];
};

static enum ow_code choose_intents(struct drill *drill, struct ow_error *err)
{
    const struct ow_drill_terms *terms = drill->ground.terms;
    const struct ow_destination *found = ow_config_destination(terms->config, terms->destination);
    drill->destination = found;
    if (found && !found->sandbox)
        return ow_fail(
            err, OW_INVALID,
            "%s is not marked `sandbox: true`, so nothing was sent. A drill makes real "
            "effects, and may make duplicates: mark only a destination that is for tests",
            found->name);
    /* Content suits one intent. */
    if (found && !terms->intent && !terms->content) {
        drill->intents = found->intents;
        while (drill->intent_count < found->intent_count &&
               !found->intents[drill->intent_count].base)
            drill->intent_count++;
        return OW_OK;
    }
    drill->intent_count = 1;
    if (ow_config_intent(terms->config, terms->destination, terms->intent, &drill->intents, err) ==
            OW_OK &&
        drill->intents->base)
        return ow_fail(err, OW_INVALID, "%s needs an article that exists, so it cannot be drilled",
                       terms->intent);
    return drill->intents ? OW_OK : err->code;
}

static enum ow_code check_terms(struct drill *drill, struct ow_error *err)
{
    const struct ow_drill_terms *terms = drill->ground.terms;
    struct stat about;
    if (choose_intents(drill, err) != OW_OK)
        return err->code;
    if (terms->content && !json_is_object(terms->content))
        return ow_fail(err, OW_INVALID, "the content must be a JSON object");
    if (stat(terms->config->path, &about) != 0 || !S_ISREG(about.st_mode))
        return ow_fail(err, OW_INVALID,
                       "a drill starts onceward many times, so the configuration must be a file "
                       "that can be read again, and %s is not",
                       terms->config->path);
    for (size_t i = 0; i < drill->intent_count; i++)
        if (ow_trial_rehearse(&drill->ground, &drill->intents[i], err) != OW_OK)
            return err->code;
    return OW_OK;
}

/* The case at hand is finished, so that all that was made is listed. A second signal is fatal. */
static void on_signal(void *context)
{
    struct drill *drill = context;
    drill->is_interrupted = true;
    OW_INFORM(
        "stopping after this case; another signal leaves at once, with no list of what was made");
    ow_signals_free(drill->signals);
    drill->signals = NULL;
}

static void drill_intent(struct drill *drill, const struct ow_intent *intent)
{
    const struct ow_drill_terms *terms = drill->ground.terms;
    struct ow_aims aims = ow_aims_of(intent);
    const char *hindrance = NULL;
    for (const struct ow_aim *aim = aims.items; aim < aims.items + aims.count; aim++) {
        if (drill->is_interrupted)
            hindrance = "The drill was interrupted.";
        const char *reason = hindrance ? hindrance : ow_aim_obstacle(aim);
        json_t *row = reason ? ow_row_new(aim, OW_CASE_NOT_TESTED, reason)
                             : ow_trial_run(&drill->ground, aim, drill->made, &hindrance);
        int result = ow_word_index(ow_case_result_names, ow_json_text(row, "result"));
        drill->totals[result]++;
        drill->has_passed_a_fault |= aim->step && result == OW_CASE_PASSED;
        json_array_append_new(drill->rows, row);
        terms->judged(terms->context, row);
    }
    free(aims.items);
}

static void run(struct drill *drill)
{
    struct ow_ground *ground = &drill->ground;
    const struct ow_config *config = ground->terms->config;
    const struct ow_served_folder *served = &drill->destination->serves;
    ground->loop = ow_must(event_base_new());
    ground->results = json_object();
    ground->routes = ow_routes_new(ground->loop, &config->limits, &config->secrets);
    struct ow_site_server *site =
        served->folder ? ow_site_server_start(ground->loop, served) : NULL;
    drill->signals = ow_signals_watch(ground->loop, on_signal, drill);

    for (size_t i = 0; i < drill->intent_count; i++) {
        struct ow_step steps[OW_STEPS_MAX];
        const struct ow_intent intent = ow_intent_to_drill(&drill->intents[i], steps);
        drill_intent(drill, &intent);
    }

    ow_signals_free(drill->signals);
    ow_site_server_free(site);
    ow_routes_free(ground->routes);
    json_decref(ground->results);
    event_base_free(ground->loop);
}

/* A sentence to add, or nothing. The caller frees it. */
static char *untested_paging(json_t *paged)
{
    struct ow_text text = {0};
    const char *step = NULL;
    const json_t *has_turned_page = NULL;
    json_object_foreach (paged, step, has_turned_page) {
        if (json_is_false(has_turned_page))
            ow_text_printf(&text, "%s%s", text.length ? " and " : " Paging was not tested for ",
                           step);
    }
    if (text.length > 0)
        ow_text_add(&text, ": the lookup never read a second page. Drill again with a longer list, "
                           "or smaller pages.");
    return ow_text_take(&text);
}

static json_t *report_of(const struct drill *drill)
{
    const size_t *totals = drill->totals;
    enum ow_case_result result = OW_CASE_PASSED;
    const char *meaning = totals[OW_CASE_NOT_TESTED] > 0
                              ? "No duplicate and no false state, as far as it was tested."
                              : "No duplicate and no false state.";
    if (totals[OW_CASE_FAILED] > 0) {
        result = OW_CASE_FAILED;
        meaning = "Do not rely on this set-up until that is mended.";
    } else if (drill->is_interrupted || !drill->has_passed_a_fault) {
        result = OW_CASE_NOT_TESTED;
        meaning = drill->is_interrupted ? "The drill was interrupted." : "That proves nothing.";
    }
    char *paging = untested_paging(drill->ground.paged);
    json_t *summary =
        json_sprintf("%zu passed, %zu failed, %zu not tested. %s%s", totals[OW_CASE_PASSED],
                     totals[OW_CASE_FAILED], totals[OW_CASE_NOT_TESTED], meaning, paging);
    free(paging);
    json_t *counts = json_object();
    for (size_t i = 0; i < OW_COUNT(drill->totals); i++)
        json_object_set_new(counts, ow_case_result_names[i], json_integer((json_int_t)totals[i]));
    return json_pack("{sb ss so ss ss so so so}", "ok", result == OW_CASE_PASSED, "result",
                     ow_case_result_names[result], "summary", summary, "destination",
                     drill->destination->name, "mark", drill->ground.mark.text, "totals", counts,
                     "cases", drill->rows, "made", drill->made);
}

enum ow_code ow_drill_check(const struct ow_drill_terms *terms, struct ow_error *err)
{
    return check_terms(&(struct drill){.ground.terms = terms}, err);
}

enum ow_code ow_drill(const struct ow_drill_terms *terms, json_t **report, struct ow_error *err)
{
    struct drill drill = {.ground = {.terms = terms, .mark = ow_random_hex(MARK_DIGITS)}};
    if (check_terms(&drill, err) != OW_OK ||
        ow_folder_make_temporary(&drill.ground.folder, err) != OW_OK)
        return err->code;
    drill.rows = json_array();
    drill.made = json_array();
    drill.ground.paged = json_object();
    run(&drill);
    ow_folder_remove(drill.ground.folder);
    free(drill.ground.folder);
    *report = report_of(&drill);
    json_decref(drill.ground.paged);
    return OW_OK;
}
