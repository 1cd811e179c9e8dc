#include "doors/cli/show/record.h"

#include "base/json.h"
#include "base/json_write.h"
#include "base/words.h"
#include "doors/cli/command.h"
#include "doors/cli/show/advice.h"
#include "doors/cli/show/timeline.h"
#include "engine/engine.h"

enum { INDENT = 2, LABEL_COLUMNS = 11 };

enum ow_exit ow_exit_of_record(const json_t *record)
{
    int state = ow_word_index(ow_state_names, ow_shown(record, "state"));
    if (json_is_true(json_object_get(record, "complete")))
        return OW_EXIT_OK;
    if (state < 0 || state == OW_STATE_UNKNOWN || state == OW_STATE_IN_FLIGHT)
        return OW_EXIT_UNKNOWN;
    if (state == OW_STATE_DENIED)
        return OW_EXIT_DENIED;
    return ow_state_is_ended((enum ow_state)state) ? OW_EXIT_ENDED : OW_EXIT_OPEN;
}

enum ow_style ow_style_of_record(const json_t *record)
{
    enum ow_exit status = ow_exit_of_record(record);
    if (status == OW_EXIT_DENIED || status == OW_EXIT_ENDED)
        return OW_BAD;
    bool is_well = status == OW_EXIT_OK && ow_checks_pass(json_object_get(record, "checks")) &&
                   !json_is_true(json_object_get(record, "needs_operator"));
    return is_well ? OW_GOOD : OW_WARNING;
}

bool ow_checks_pass(const json_t *checks)
{
    for (size_t i = 0; i < json_array_size(checks); i++)
        if (!json_is_true(json_object_get(json_array_get(checks, i), "ok")))
            return false;
    return true;
}

void ow_text_add_result(struct ow_text *text, json_t *result)
{
    const char *separator = "";
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (result, name, value) {
        ow_text_printf(text, "%s%s ", separator, name);
        ow_text_add_spelled(text, value);
        separator = ", ";
    }
}

void ow_show_check(const struct ow_terminal *terminal, const json_t *check)
{
    enum ow_style style = json_is_true(json_object_get(check, "ok")) ? OW_GOOD : OW_BAD;
    if (json_is_true(json_object_get(check, "skipped")))
        style = OW_FAINT;
    ow_print_padded(terminal, OW_PLAIN, INDENT, "");
    ow_print_mark(terminal, style);
    ow_print_padded(terminal, OW_PLAIN, LABEL_COLUMNS, ow_shown(check, "name"));
    ow_print_wrapped(terminal, style == OW_BAD ? OW_PLAIN : OW_FAINT, INDENT + 2 + LABEL_COLUMNS,
                     ow_shown(check, "detail"));
}

/* Prints `value`, and empties it. */
static void show_field(const struct ow_terminal *terminal, const char *label, struct ow_text *value)
{
    ow_print_padded(terminal, OW_PLAIN, INDENT, "");
    ow_print_padded(terminal, OW_FAINT, LABEL_COLUMNS - 1, label);
    ow_print(terminal, OW_PLAIN, " ");
    ow_print_wrapped(terminal, OW_PLAIN, INDENT + LABEL_COLUMNS, ow_text_string(value));
    ow_text_free(value);
}

static void show_fields(const struct ow_terminal *terminal, const json_t *record)
{
    struct ow_text text = {0};
    ow_text_printf(&text, "%s.%s", ow_shown(record, "destination"), ow_shown(record, "intent"));
    if (*ow_shown(record, "subject"))
        ow_text_printf(&text, " %s", ow_shown(record, "subject"));
    if (!ow_same(ow_shown(record, "caller"), OW_LOCAL_CALLER))
        ow_text_printf(&text, ", for %s", ow_shown(record, "caller"));
    show_field(terminal, "action", &text);

    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(record, "result"), name, value) {
        ow_text_add_spelled(&text, value);
        show_field(terminal, name, &text);
    }
    size_t index = 0;
    json_array_foreach (json_object_get(record, "duplicates"), index, value) {
        ow_text_add_result(&text, value);
        show_field(terminal, "duplicate", &text);
    }
    const json_t *attempts = json_object_get(record, "attempts");
    const json_t *last = json_array_get(attempts, json_array_size(attempts) - 1);
    if (last && ow_exit_of_record(record) != OW_EXIT_OK) {
        const char *verdict = ow_json_text(last, "verdict");
        ow_text_printf(&text, "%zu; the last was %s over %s: %s", json_array_size(attempts),
                       ow_shown(last, "step"), ow_shown(last, "route"),
                       verdict ? verdict : "still out");
        show_field(terminal, "attempts", &text);
    }
}

static void show_for_people(const struct ow_terminal *terminal, const json_t *record,
                            bool is_submitted)
{
    enum ow_style style = ow_style_of_record(record);
    ow_print_mark(terminal, style);
    ow_print(terminal, style, "%s", ow_shown(record, "state"));
    ow_print(terminal, OW_STRONG, "  %s", ow_shown(record, "id"));
    /* Any other command names a known id, so to it this is no news. */
    if (is_submitted && json_is_true(json_object_get(record, "replayed")))
        ow_print(terminal, OW_FAINT, "  (replayed)");
    ow_print_break(terminal);
    ow_print_padded(terminal, OW_PLAIN, INDENT, "");
    ow_print_wrapped(terminal, OW_PLAIN, INDENT, ow_shown(record, "summary"));
    ow_print_break(terminal);
    show_fields(terminal, record);

    const json_t *checks = json_object_get(record, "checks");
    if (!ow_checks_pass(checks))
        ow_print_break(terminal);
    for (size_t i = 0; i < json_array_size(checks); i++)
        if (!json_is_true(json_object_get(json_array_get(checks, i), "ok")))
            ow_show_check(terminal, json_array_get(checks, i));

    if (json_object_get(record, "evidence"))
        ow_show_timeline(terminal, json_object_get(record, "evidence"));
    if (*ow_shown(record, "next")) {
        ow_print_break(terminal);
        ow_print_mark(terminal, OW_COMMAND);
        ow_show_advice(terminal, INDENT, ow_shown(record, "next"));
    }
}

void ow_show_record(const struct ow_cli *cli, json_t *record)
{
    ow_advice_adapt_member(cli, record, "next");
    if (cli->wants_json)
        ow_print_json(&cli->out, record);
    else
        show_for_people(&cli->out, record, ow_command_uses(cli->command, OW_OPTION_ID));
}
