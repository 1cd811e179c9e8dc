#include "doors/cli/show/dry_run.h"

#include "base/json.h"
#include "doors/cli/show/review.h"

enum { INDENT = 4 };

static void show_note(const struct ow_terminal *out, const char *note)
{
    ow_print_padded(out, OW_PLAIN, INDENT, "");
    ow_print_wrapped(out, OW_PLAIN, INDENT, note ? note : "");
}

bool ow_show_dry_run_details(const struct ow_terminal *out, const json_t *dry_run)
{
    const json_t *notes = json_object_get(dry_run, "notes");
    const json_t *repeated = json_object_get(dry_run, "operation");
    const json_t *previous = json_object_get(dry_run, "previous");
    if (repeated) {
        char *note =
            ow_format("It repeats %s: %s", ow_shown(repeated, "id"), ow_shown(repeated, "summary"));
        show_note(out, note);
        free(note);
    }
    if (json_is_true(json_object_get(dry_run, "is_overtaken")))
        show_note(out, "Another version was published since, and would stay.");
    if (json_is_true(json_object_get(dry_run, "needs_approval")))
        show_note(out, "It would wait for approval.");
    for (size_t i = 0; i < json_array_size(notes); i++)
        show_note(out, json_string_value(json_array_get(notes, i)));
    if (previous)
        ow_show_difference(out, previous);
    return previous != NULL;
}

void ow_show_dry_run(const struct ow_cli *cli, json_t *dry_run)
{
    const struct ow_terminal *out = &cli->out;
    if (cli->wants_json) {
        ow_print_json(out, dry_run);
        return;
    }
    const char *change = ow_shown(dry_run, "change");
    ow_print_mark(out, OW_GOOD);
    ow_print(out, OW_GOOD, "would %s", ow_same(change, "none") ? "not change" : change);
    ow_print(out, OW_STRONG, "  %s", ow_shown(dry_run, "subject"));
    ow_print_line(out, OW_PLAIN, " at %s", ow_shown(dry_run, "destination"));
    ow_show_dry_run_details(out, dry_run);
    ow_print_break(out);
    ow_print_line(out, OW_FAINT, OW_DRY_RUN_WORDS);
}
