#include "doors/cli/show/table.h"

#include <string.h>

#include "doors/cli/show/record.h"
#include "engine/engine.h"

enum column { ID, CALLER, STATE, ACTION, SUBJECT, UPDATED, COLUMN_COUNT };
enum { GAP = 2, SUBJECT_BYTES_MAX = 48 };

static const char *const headings[COLUMN_COUNT] = {"ID",     "CALLER",  "STATE",
                                                   "ACTION", "SUBJECT", "UPDATED (UTC)"};

/* The caller frees it. An id is never cut, since it is there to be copied. */
static char *cell_of(const json_t *record, enum column column)
{
    const char *subject = ow_shown(record, *ow_shown(record, "subject") ? "subject" : "title");
    const char *place = ow_shown(record, *ow_shown(record, "server") ? "server" : "destination");
    const char *at = ow_shown(record, "updated_at");
    switch (column) {
    case ID: return ow_copy(ow_shown(record, "id"));
    case CALLER: return ow_copy(ow_shown(record, "caller"));
    case STATE:
        return ow_format("%s%s", ow_shown(record, "state"),
                         json_is_true(json_object_get(record, "needs_operator")) ? " !" : "");
    case ACTION: return ow_format("%s.%s", place, ow_shown(record, "intent"));
    case SUBJECT:
        return *subject ? ow_excerpt(subject, strlen(subject), SUBJECT_BYTES_MAX) : ow_copy("-");
    default: return ow_format("%.10s %.5s", at, at + strnlen(at, strlen("2026-12-25T")));
    }
}

/* A column that is left out has no width. */
static void measure(const json_t *records, size_t widths[COLUMN_COUNT])
{
    bool has_callers = false;
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        widths[column] = strlen(headings[column]);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        has_callers |= !ow_same(ow_shown(record, "caller"), OW_LOCAL_CALLER);
        for (enum column column = 0; column < COLUMN_COUNT; column++) {
            char *cell = cell_of(record, column);
            if (ow_columns_of(cell) > widths[column])
                widths[column] = ow_columns_of(cell);
            free(cell);
        }
    }
    if (!has_callers)
        widths[CALLER] = 0;
}

/* The time is what a reader misses least, and rows that wrap are no table. */
static void fit(size_t widths[COLUMN_COUNT], size_t columns)
{
    size_t total = 0;
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        total += widths[column] > 0 ? widths[column] + GAP : 0;
    if (total - GAP > columns)
        widths[UPDATED] = 0;
}

/* With no record, the headings. */
static void show_row(const struct ow_terminal *terminal, const size_t widths[COLUMN_COUNT],
                     const json_t *record)
{
    enum column last = widths[UPDATED] > 0 ? UPDATED : SUBJECT;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        if (widths[column] == 0)
            continue;
        char *cell = record ? cell_of(record, column) : ow_copy(headings[column]);
        enum ow_style style = record && column != UPDATED ? OW_PLAIN : OW_FAINT;
        if (record && column == STATE)
            style = ow_style_of_record(record);
        ow_print_padded(terminal, style, column == last ? 0 : widths[column] + GAP, cell);
        free(cell);
    }
    ow_print_break(terminal);
}

void ow_show_table(const struct ow_terminal *terminal, const json_t *records)
{
    size_t widths[COLUMN_COUNT];
    measure(records, widths);
    fit(widths, terminal->columns);
    show_row(terminal, widths, NULL);
    for (size_t i = 0; i < json_array_size(records); i++)
        show_row(terminal, widths, json_array_get(records, i));
}
