/* Pages of records: a filtered list, what has changed, and the inbox. */
#include <inttypes.h>
#include <string.h>

#include "engine/views/paging.h"
#include "report/report.h"

enum { CURSOR_DIGITS_MAX = 15, TITLES_SEARCHED_MAX = 2000 };

static enum ow_code add_record(struct ow_transaction *tx, const struct ow_query *query,
                               int64_t serial, unsigned states, json_t *records,
                               struct ow_error *err)
{
    struct ow_operation *operation = NULL;
    if (ow_store_load(tx->store, serial, &operation, err) != OW_OK)
        return err->code;
    const struct ow_intent *intent = ow_intent_of(tx->config, operation);
    ow_view_catch_up(tx, operation);
    if (states == 0 || (states & 1U << ow_facts_state(&operation->facts))) {
        json_t *record = ow_record_of(operation, intent, true);
        if (ow_same(ow_filter_text(query->filter, "evidence"), "true")) {
            ow_operation_rewind(operation, operation->stored_length);
            json_object_set_new(record, "evidence", ow_evidence_to_show(operation));
        }
        json_array_append_new(records, record);
    }
    ow_operation_free(operation);
    return OW_OK;
}

/* Answers with the first `page.limit` of `serials` that are in `page.states`. */
static enum ow_code answer_page(struct ow_transaction *tx, const struct ow_query *query,
                                const struct ow_selection *page, struct ow_serials serials,
                                struct ow_error *err)
{
    json_t *records = json_array();
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < serials.count && i < page->limit; i++)
        code = add_record(tx, query, serials.values[i], page->states, records, err);
    json_t *next = serials.count > page->limit
                       ? json_sprintf("%" PRId64, serials.values[page->limit - 1])
                       : json_null();
    tx->document = json_pack("{soso}", "operations", records, "next", next);
    return code;
}

/* Adds to `notes` what the search has not looked at. */
static enum ow_code search(struct ow_store *store, const struct ow_selection *selection,
                           const char *words, struct ow_serials *out, json_t *notes,
                           struct ow_error *err)
{
    struct ow_selection wider = *selection;
    struct ow_serials newest = {0};
    bool is_partial = false;
    wider.limit = TITLES_SEARCHED_MAX + 1;
    enum ow_code code = ow_store_search(store, selection, words, out, &is_partial, err);
    if (code == OW_OK)
        code = ow_store_browse(store, &wider, &newest, err);
    ow_serials_keep_newest(&newest, wider.limit);
    if (newest.count > TITLES_SEARCHED_MAX) {
        newest.count--;
        json_object_set_new(notes, "older_titles",
                            json_sprintf("%" PRId64, newest.values[newest.count - 1]));
    }
    if (is_partial)
        json_object_set_new(notes, "partial", json_true());
    if (code == OW_OK)
        code = ow_store_search_titles(store, newest, words, out, err);
    ow_serials_keep_newest(out, selection->limit);
    free(newest.values);
    return code;
}

/* A filter may be DESTINATION.INTENT. Either name may have dots of its own, so the ledger says
 * where to part it. The selection then borrows `*copy`, which the caller frees. */
static enum ow_code part_destination(struct ow_store *store, struct ow_selection *selection,
                                     char **copy, struct ow_error *err)
{
    if (!selection->destination || selection->intent || !strchr(selection->destination, '.'))
        return OW_OK;
    *copy = ow_copy(selection->destination);
    for (char *dot = strchr(*copy, '.'); dot; dot = strchr(dot + 1, '.')) {
        const struct ow_selection parted = {
            .caller = selection->caller, .destination = *copy, .intent = dot + 1, .limit = 1};
        struct ow_serials any = {0};
        *dot = '\0';
        if (ow_store_browse(store, &parted, &any, err) != OW_OK)
            return err->code;
        free(any.values);
        if (any.count > 0) {
            selection->destination = parted.destination;
            selection->intent = parted.intent;
            break;
        }
        *dot = '.';
    }
    return OW_OK;
}

static json_t *text_of_cursor(struct ow_cursor cursor)
{
    return json_sprintf("%" PRIx64 "-%" PRIx64 "-%" PRIx64, (uint64_t)cursor.era,
                        (uint64_t)cursor.stamp, (uint64_t)cursor.serial);
}

static enum ow_code read_cursor(const char *text, struct ow_cursor *out, struct ow_error *err)
{
    int64_t *const parts[] = {&out->era, &out->stamp, &out->serial};
    const char *at = text;
    for (size_t i = 0; i < OW_COUNT(parts); i++) {
        size_t digits = strspn(at, "0123456789abcdef");
        if (digits == 0 || digits > CURSOR_DIGITS_MAX ||
            at[digits] != (i + 1 < OW_COUNT(parts) ? '-' : '\0'))
            return ow_fail(err, OW_INVALID,
                           "\"%.60s\" is not a cursor of changes; give `start`, `now`, or the "
                           "`next` of an earlier page of changes",
                           text);
        *parts[i] = strtoll(at, NULL, 16);
        at += digits + 1;
    }
    return OW_OK;
}

static enum ow_code find_changes(struct ow_store *store, const json_t *filter,
                                 const struct ow_selection *stored, struct ow_changes *out,
                                 struct ow_error *err)
{
    const char *text = ow_filter_text(filter, "changed_after");
    bool is_start = ow_same(text, "start");
    struct ow_cursor after = {0};
    if (ow_filter_text(filter, "after"))
        return ow_fail(err, OW_INVALID, "give `after` or `changed_after`, not both");
    if (ow_same(text, "now"))
        return ow_store_last_change(store, &out->cursor, err);
    if (!is_start && read_cursor(text, &after, err) != OW_OK)
        return err->code;
    return ow_store_changed(store, stored, ow_filter_text(filter, "search"),
                            is_start ? NULL : &after, out, err);
}

static enum ow_code answer_changes(struct ow_transaction *tx, const struct ow_query *query,
                                   const struct ow_selection *page,
                                   const struct ow_selection *stored, struct ow_error *err)
{
    struct ow_changes changes = {0};
    enum ow_code code = find_changes(tx->store, query->filter, stored, &changes, err);
    if (code == OW_OK)
        code = answer_page(tx, query, page, changes.serials, err);
    if (code == OW_OK)
        json_object_update_new(
            tx->document,
            json_pack("{so sb}", "next", text_of_cursor(changes.cursor), "more", changes.has_more));
    free(changes.serials.values);
    return code;
}

static enum ow_code answer_newest(struct ow_transaction *tx, const struct ow_query *query,
                                  const struct ow_selection *page, struct ow_selection *stored,
                                  struct ow_error *err)
{
    stored->limit++; /* One more shows whether there is a next page. */
    const char *words = ow_filter_text(query->filter, "search");
    struct ow_serials serials = {0};
    json_t *notes = json_object();
    enum ow_code code = words ? search(tx->store, stored, words, &serials, notes, err)
                              : ow_store_browse(tx->store, stored, &serials, err);
    if (code == OW_OK)
        code = answer_page(tx, query, page, serials, err);
    json_object_update_new(tx->document, notes);
    free(serials.values);
    return code;
}

enum ow_code ow_view_list(struct ow_transaction *tx, struct ow_query *query, struct ow_error *err)
{
    struct ow_selection page = {0};
    if (ow_filter_read(query, &page, err) != OW_OK)
        return err->code;
    struct ow_selection stored = page;
    /* One that is stored as in flight is unknown if its process has died. */
    if (page.states & 1U << OW_STATE_UNKNOWN)
        stored.states |= 1U << OW_STATE_IN_FLIGHT;
    char *names = NULL;
    enum ow_code code = part_destination(tx->store, &stored, &names, err);
    if (code == OW_OK)
        code = ow_filter_text(query->filter, "changed_after")
                   ? answer_changes(tx, query, &page, &stored, err)
                   : answer_newest(tx, query, &page, &stored, err);
    free(names);
    return code;
}

enum ow_code ow_view_inbox(struct ow_transaction *tx, struct ow_query *query, struct ow_error *err)
{
    struct ow_selection page = {0};
    struct ow_serials all = {0};
    if (ow_filter_read(query, &page, err) != OW_OK ||
        ow_store_inbox(tx->store, page.caller, &all, err) != OW_OK)
        return err->code;
    struct ow_serials rest = all;
    for (; rest.count > 0 && *rest.values <= page.before_serial; rest.count--)
        rest.values++;
    enum ow_code code = answer_page(tx, query, &page, rest, err);
    json_object_set_new(tx->document, "total", json_integer((json_int_t)all.count));
    free(all.values);
    return code;
}
