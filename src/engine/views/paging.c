#include "engine/views/paging.h"

#include <errno.h>

#include "base/json.h"
#include "base/words.h"
#include "engine/transactions/input.h"

enum { PAGE_DEFAULT = 50, PAGE_MAX = 1000 };

static const struct ow_member filter_members[] = {
    {"state", JSON_STRING, false},         {"destination", JSON_STRING, false},
    {"intent", JSON_STRING, false},        {"subject", JSON_STRING, false},
    {"search", JSON_STRING, false},        {"caller", JSON_STRING, false},
    {"limit", JSON_STRING, false},         {"after", JSON_STRING, false},
    {"own", JSON_STRING, false},           {"evidence", JSON_STRING, false},
    {"changed_after", JSON_STRING, false}, {NULL, JSON_NULL, false},
};

const char *ow_filter_text(const json_t *filter, const char *name)
{
    const char *text = ow_json_text(filter, name);
    return text && *text ? text : NULL;
}

static enum ow_code read_positive(const json_t *filter, const char *name, int64_t *out,
                                  struct ow_error *err)
{
    const char *text = ow_filter_text(filter, name);
    char *end = NULL;
    if (!text)
        return OW_OK;
    errno = 0;
    *out = strtoll(text, &end, 10);
    if (errno != 0 || *end || *out < 1)
        return ow_fail(err, OW_INVALID, "\"%.40s\" is not a valid `%s`", text, name);
    return OW_OK;
}

static enum ow_code read_state(const char *name, unsigned *states, struct ow_error *err)
{
    int state = ow_word_index(ow_state_names, name);
    if (state >= 0) {
        *states = 1U << state;
        return OW_OK;
    }
    struct ow_text hint = {0};
    ow_text_add_suggestion(&hint, ow_state_names, name);
    ow_fail(err, OW_INVALID, "there is no state \"%.40s\"; %s", name, hint.bytes);
    ow_text_free(&hint);
    return OW_INVALID;
}

enum ow_code ow_filter_read(const struct ow_query *query, struct ow_selection *selection,
                            struct ow_error *err)
{
    const json_t *filter = query->filter;
    const char *caller = ow_filter_text(filter, "caller");
    const char *state = ow_filter_text(filter, "state");
    int64_t limit = PAGE_DEFAULT;
    if (query->actor.roles == 0 && caller && !ow_same(caller, query->actor.caller))
        return ow_fail(err, OW_FORBIDDEN, "only an approver or an operator may list for others");
    if (ow_input_check(filter, filter_members, err) != OW_OK ||
        read_positive(filter, "limit", &limit, err) != OW_OK ||
        read_positive(filter, "after", &selection->before_serial, err) != OW_OK ||
        (state && read_state(state, &selection->states, err) != OW_OK))
        return err->code;
    selection->caller = query->actor.roles == 0 || ow_same(ow_filter_text(filter, "own"), "true")
                            ? query->actor.caller
                            : caller;
    selection->destination = ow_filter_text(filter, "destination");
    selection->intent = ow_filter_text(filter, "intent");
    selection->subject = ow_filter_text(filter, "subject");
    selection->limit = (size_t)ow_earlier(limit, PAGE_MAX);
    return OW_OK;
}
