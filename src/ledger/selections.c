/* Finding operations without reading their evidence, for the rules. */
#include "ledger/matching.h"

#define RANKED(D, index, ...) MATCHING(D##_RANK, D##_FROM(index) __VA_ARGS__)
#define OPEN_ALIKE(D) RANKED(D, "open_operation", OW_IS_OPEN " AND likeness = ?11")
#define CLOSED_ALIKE(D) \
    RANKED(D, "closed_operation", \
           OW_IS_CLOSED " AND " OW_HAS_LIKENESS " AND likeness = ?11 AND closed_at >= ?8")
#define ABANDONED_ALIKE(D) \
    RANKED(D, "abandoned_operation", OW_IS_ABANDONED " AND likeness = ?11 AND closed_at < ?8")
/* To sort even no rows, SQLite makes a table. So where no index has the order, we sort them. */
#define LITE_UNSORTED(query) query " AND ?12 > 0"
#define PG_UNSORTED(query) NEWEST(query)
#define ALIKE(D) \
    D##_UNSORTED(OPEN_ALIKE(D) " UNION ALL " CLOSED_ALIKE(D) " UNION ALL " ABANDONED_ALIKE(D))
#define AWAITED_ALIKE(D) NEWEST(RANKED(D, "awaited_call", OW_IS_AWAITED " AND likeness = ?11"))
#define NEEDY(D) NEWEST(MATCHING(D##_RANK, FROM_NEEDY(D)))
#define UNHEARD_WHERE(D, comparison) \
    RANKED(D, "unheard_call", OW_IS_UNHEARD " AND " OW_AWAITING_WORKER comparison)
#define UNHEARD(D) D##_UNSORTED(UNHEARD_WHERE(D, " < ?11") " UNION ALL " UNHEARD_WHERE(D, " > ?11"))
#define CONTESTED(D) \
    NEWEST(RANKED(D, "contested_operation", OW_IS_CONTESTED " AND " OW_UNEXPLAINED " = ?11"))
#define UNSETTLED(D) \
    NEWEST(RANKED(D, "unsettled_subject", \
                  OW_IS_UNSETTLED " AND " OW_HAS_SUBJECT " AND " D##_UNSETTLED_SUBJECT " = ?4"))
#define OF_SUBJECT(D) NEWEST(RANKED(D, "operation_subject", OW_HAS_SUBJECT " AND subject = ?4"))
#define OF_VERSION(D) NEWEST(RANKED(D, "subject_version", OW_HAS_SUBJECT " AND version = ?5"))
#define ALL(D) NEWEST(MATCHING("serial", D##_FROM_TABLE))
#define RUNNING(D) \
    "SELECT serial, driver, lease_end_at " D##_FROM("running_operation") OW_IS_RUNNING \
        " ORDER BY " D##_RANK

static bool names_fingerprint(const struct ow_selection *selection)
{
    return selection->destination && selection->intent && selection->subject && selection->version;
}

static const char *query_for(const struct ow_store *store, const struct ow_selection *selection)
{
    bool names_subject = selection->subject && *selection->subject;
    unsigned marks = selection->marks;
    if (names_fingerprint(selection))
        return marks & OW_MARK_AWAITED ? SQL_FOR(store, AWAITED_ALIKE) : SQL_FOR(store, ALIKE);
    if (selection->is_contested)
        return SQL_FOR(store, CONTESTED);
    if (marks & OW_MARK_NEEDS_OPERATOR)
        return SQL_FOR(store, NEEDY);
    if (marks & OW_MARK_UNHEARD)
        return SQL_FOR(store, UNHEARD);
    if (names_subject)
        return marks & OW_MARK_UNSETTLED ? SQL_FOR(store, UNSETTLED) : SQL_FOR(store, OF_SUBJECT);
    if (selection->version && !selection->subject)
        return SQL_FOR(store, OF_VERSION);
    return marks & (OW_MARK_OPEN | OW_MARK_RUNNING) ? SQL_FOR(store, OPEN_ONES)
                                                    : SQL_FOR(store, ALL);
}

static int newest_first(const void *left, const void *right)
{
    int64_t first = *(const int64_t *)left;
    int64_t second = *(const int64_t *)right;
    return (first < second) - (first > second);
}

void ow_serials_keep_newest(struct ow_serials *serials, size_t limit)
{
    size_t kept = 0;
    if (serials->count > 0)
        qsort(serials->values, serials->count, sizeof *serials->values, newest_first);
    for (size_t i = 0; i < serials->count && kept < limit; i++)
        if (kept == 0 || serials->values[kept - 1] != serials->values[i])
            serials->values[kept++] = serials->values[i];
    serials->count = kept;
}

void ow_serials_add(struct ow_serials *serials, int64_t serial)
{
    serials->values = ow_grow(serials->values, serials->count, sizeof *serials->values);
    serials->values[serials->count++] = serial;
}

static enum ow_code end_serials(struct ow_rows *rows, struct ow_serials *serials,
                                struct ow_error *err)
{
    if (ow_rows_end(rows, err) == OW_OK)
        return OW_OK;
    free(serials->values);
    *serials = (struct ow_serials){0};
    return err->code;
}

enum ow_code ow_rows_serials(struct ow_rows *rows, struct ow_serials *out, struct ow_error *err)
{
    while (ow_rows_next(rows))
        ow_serials_add(out, ow_rows_number(rows, 0));
    return end_serials(rows, out, err);
}

enum ow_code ow_store_match(struct ow_store *store, const char *sql,
                            const struct ow_selection *selection, int64_t key,
                            struct ow_serials *out, struct ow_error *err)
{
    const struct ow_value values[] = {
        OW_TEXT(selection->caller),
        OW_TEXT(selection->destination),
        OW_TEXT(selection->intent),
        OW_TEXT(selection->subject),
        OW_TEXT(selection->version),
        OW_NUMBER(selection->states),
        OW_NUMBER(selection->marks),
        OW_NUMBER(selection->open_since_at),
        OW_NUMBER(selection->after_serial),
        OW_NUMBER(selection->before_serial ? selection->before_serial : INT64_MAX),
        OW_NUMBER(key),
        OW_NUMBER(selection->limit ? selection->limit : INT64_MAX),
    };
    return ow_rows_serials(ow_sql_query(store, sql, values, OW_COUNT(values)), out, err);
}

enum ow_code ow_store_select(struct ow_store *store, const struct ow_selection *selection,
                             struct ow_serials *out, struct ow_error *err)
{
    const struct ow_identity fingerprint = {.destination = selection->destination,
                                            .intent = selection->intent,
                                            .subject = selection->subject,
                                            .version = selection->version};
    int64_t key = names_fingerprint(selection)   ? ow_likeness(&fingerprint)
                  : selection->is_contested      ? (selection->marks & OW_MARK_UNEXPLAINED) != 0
                  : selection->unless_awaited_in ? selection->unless_awaited_in
                                                 : -1;
    *out = (struct ow_serials){0};
    enum ow_code code =
        ow_store_match(store, query_for(store, selection), selection, key, out, err);
    ow_serials_keep_newest(out, selection->limit ? selection->limit : SIZE_MAX);
    return code;
}

enum ow_code ow_store_newest(struct ow_store *store, struct ow_selection selection,
                             struct ow_operation **out, struct ow_error *err)
{
    struct ow_serials serials = {0};
    selection.limit = 1;
    *out = NULL;
    enum ow_code code = ow_store_select(store, &selection, &serials, err);
    if (serials.count > 0)
        code = ow_store_load(store, serials.values[0], out, err);
    free(serials.values);
    return code;
}

enum ow_code ow_store_orphans(struct ow_store *store, int64_t now, struct ow_serials *out,
                              struct ow_error *err)
{
    *out = (struct ow_serials){0};
    struct ow_rows *rows = ow_sql_query(store, SQL_FOR(store, RUNNING), NULL, 0);
    int64_t living = 0; /* Neighbours mostly share a driver, and asking costs a system call. */
    while (ow_rows_next(rows)) {
        int64_t driver = ow_rows_number(rows, 1);
        if (driver && ow_rows_number(rows, 2) >= now &&
            (driver == living || ow_store_worker_lives(store, driver)))
            living = driver;
        else
            ow_serials_add(out, ow_rows_number(rows, 0));
    }
    return end_serials(rows, out, err);
}
