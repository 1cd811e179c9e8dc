/* Finding operations for people, at a cost that does not grow with the ledger's history.
 *
 * Closed operations are indexed by outcome: destination, intent and state, and within each of those
 * by serial. Whatever the filters, a page is then the merge of a few short runs of that index with
 * the open operations. */
#include "ledger/matching.h"

#define FROM_OUTCOMES(D) D##_FROM("outcome") OW_IS_CLOSED
#define FROM_OWN_OUTCOMES(D) \
    D##_FROM("caller_outcome") OW_IS_CLOSED " AND " OW_HAS_CALLER " AND caller = ?1"
#define OF_OUTCOME " AND destination = ?2 AND intent = ?3 AND state = ?11"
#define OUTCOMES(D) NEWEST(MATCHING(D##_RANK, FROM_OUTCOMES(D) OF_OUTCOME))
#define OWN_OUTCOMES(D) NEWEST(MATCHING(D##_RANK, FROM_OWN_OUTCOMES(D) OF_OUTCOME))
#define INTENT_AFTER(source) \
    "SELECT destination, intent " source " AND (destination, intent) >= (?2, ?3)" \
    " ORDER BY destination, intent LIMIT 1"
#define NEXT_INTENT(D) INTENT_AFTER(FROM_OUTCOMES(D) " AND ?1 IS NULL")
#define NEXT_OWN_INTENT(D) INTENT_AFTER(FROM_OWN_OUTCOMES(D))
#define BEGINNING(key, source) \
    "SELECT serial " source " AND " key " >= ?1 AND " key " < ?2 ORDER BY " key " LIMIT ?3"
#define IDS(D) BEGINNING("id", D##_FROM("operation_id") "true")
#define SUBJECTS(D) BEGINNING("subject", D##_FROM("operation_subject") OW_HAS_SUBJECT)
#define OF_CALLER " AND (?1 IS NULL OR caller = ?1)"
#define INBOX(D) \
    "SELECT " D##_RANK " AS serial " FROM_NEEDY(D) OF_CALLER " UNION " \
                                                             "SELECT " D##_RANK \
        " " FROM_OPEN(D) OF_CALLER " AND state = ?2 AND " OW_UNEXPLAINED " = 0 ORDER BY serial"

#define LAST_CHARACTER "\U0010FFFF"

static bool names_caller(const struct ow_selection *selection)
{
    return selection->caller && !ow_same(selection->caller, OW_LOCAL_CALLER);
}

/* Once the page is full, `narrowed` asks only for rows that would displace one. */
static enum ow_code merge_intent(struct ow_store *store, struct ow_selection *narrowed,
                                 struct ow_serials *page, struct ow_error *err)
{
    const char *sql =
        names_caller(narrowed) ? SQL_FOR(store, OWN_OUTCOMES) : SQL_FOR(store, OUTCOMES);
    for (int state = 0; state < OW_STATE_COUNT; state++) {
        if (narrowed->states && !(narrowed->states & 1U << state))
            continue;
        if (ow_store_match(store, sql, narrowed, state, page, err) != OW_OK)
            return err->code;
        ow_serials_keep_newest(page, narrowed->limit);
        if (page->count > 0 && page->count == narrowed->limit)
            narrowed->after_serial = page->values[page->count - 1];
    }
    return OW_OK;
}

/* A place in the order of the intents that have a closed operation. */
struct intent_name {
    char *destination;
    char *intent;
};

/* Moves on to the next intent; `destination` is NULL after the last. */
static enum ow_code advance(struct ow_store *store, const struct ow_selection *selection,
                            struct intent_name *name, struct ow_error *err)
{
    /* For `>` on several columns, SQLite would step through all the rows that are equal. */
    char *just_after = ow_format("%s\x01", name->intent);
    struct ow_rows *rows = ow_sql_query(
        store,
        names_caller(selection) ? SQL_FOR(store, NEXT_OWN_INTENT) : SQL_FOR(store, NEXT_INTENT),
        OW_VALUES(OW_TEXT(names_caller(selection) ? selection->caller : NULL),
                  OW_TEXT(name->destination), OW_TEXT(just_after)));
    struct intent_name next = {0};
    if (ow_rows_next(rows))
        next = (struct intent_name){ow_copy(ow_rows_text(rows, 0)), ow_copy(ow_rows_text(rows, 1))};
    enum ow_code code = ow_rows_end(rows, err);
    free(just_after);
    free(name->destination);
    free(name->intent);
    *name = next;
    return code;
}

static enum ow_code merge_outcomes(struct ow_store *store, const struct ow_selection *selection,
                                   struct ow_serials *page, struct ow_error *err)
{
    struct ow_selection narrowed = *selection;
    if (selection->destination && selection->intent)
        return merge_intent(store, &narrowed, page, err);

    struct intent_name name = {ow_copy(selection->destination ? selection->destination : ""),
                               ow_copy("")};
    enum ow_code code = advance(store, selection, &name, err);
    while (code == OW_OK && name.destination &&
           (!selection->destination || ow_same(name.destination, selection->destination))) {
        narrowed.destination = name.destination;
        narrowed.intent = name.intent;
        if (!selection->intent || ow_same(name.intent, selection->intent))
            code = merge_intent(store, &narrowed, page, err);
        if (code == OW_OK)
            code = advance(store, selection, &name, err);
    }
    free(name.destination);
    free(name.intent);
    return code;
}

enum ow_code ow_store_browse(struct ow_store *store, const struct ow_selection *selection,
                             struct ow_serials *out, struct ow_error *err)
{
    bool is_filtered =
        selection->caller || selection->destination || selection->intent || selection->states;
    if (!is_filtered || selection->subject)
        return ow_store_select(store, selection, out, err);
    *out = (struct ow_serials){0};
    if (ow_store_match(store, SQL_FOR(store, OPEN_ONES), selection, 0, out, err) != OW_OK)
        return err->code;
    return merge_outcomes(store, selection, out, err);
}

enum ow_code ow_store_search(struct ow_store *store, const struct ow_selection *selection,
                             const char *prefix, struct ow_serials *out, bool *is_partial,
                             struct ow_error *err)
{
    const char *const searches[] = {SQL_FOR(store, IDS), SQL_FOR(store, SUBJECTS)};
    char *end = ow_format("%s" LAST_CHARACTER, prefix);
    const struct ow_value values[] = {OW_TEXT(prefix), OW_TEXT(end), OW_NUMBER(OW_SEARCH_MAX)};
    struct ow_serials found = {0};
    enum ow_code code = OW_OK;
    *is_partial = false;
    for (size_t i = 0; code == OW_OK && i < OW_COUNT(searches); i++) {
        size_t before = found.count;
        code = ow_rows_serials(ow_sql_query(store, searches[i], values, OW_COUNT(values)), &found,
                               err);
        *is_partial = *is_partial || found.count == before + OW_SEARCH_MAX;
    }
    ow_serials_keep_newest(&found, SIZE_MAX);

    *out = (struct ow_serials){0};
    for (size_t i = 0; code == OW_OK && i < found.count && out->count < selection->limit; i++)
        code =
            ow_store_match(store, NEWEST(MATCHING("serial", "FROM operation WHERE serial = ?11")),
                           selection, found.values[i], out, err);
    free(found.values);
    free(end);
    return code;
}

enum ow_code ow_store_inbox(struct ow_store *store, const char *caller, struct ow_serials *out,
                            struct ow_error *err)
{
    const char *sql = SQL_FOR(store, INBOX);
    *out = (struct ow_serials){0};
    return ow_rows_serials(
        ow_sql_query(store, sql, OW_VALUES(OW_TEXT(caller), OW_NUMBER(OW_STATE_UNKNOWN))), out,
        err);
}
