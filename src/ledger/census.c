/* Counting what is open or needs a person, without reading the rest. */
#include "base/json.h"
#include "ledger/matching.h"

#define OPEN_STATES(D) "SELECT destination, state " FROM_OPEN(D) " AND " OW_UNEXPLAINED " = 0"
#define NEEDS(D) "SELECT destination, marks " FROM_NEEDY(D)

enum ow_code ow_store_census(struct ow_store *store, json_t **out, struct ow_error *err)
{
    json_t *census = *out = json_object();
    struct ow_rows *rows = ow_sql_query(store, SQL_FOR(store, OPEN_STATES), NULL, 0);
    while (ow_rows_next(rows)) {
        int64_t state = ow_rows_number(rows, 1);
        if (state >= 0 && state < OW_STATE_COUNT)
            ow_json_count(ow_json_branch(ow_json_branch(census, ow_rows_text(rows, 0)), "open"),
                          ow_state_names[state], 1);
    }
    ow_rows_end(rows, err); /* A failure shows at the last query too. */

    rows = ow_sql_query(store, SQL_FOR(store, NEEDS), NULL, 0);
    while (ow_rows_next(rows)) {
        json_t *counts = ow_json_branch(census, ow_rows_text(rows, 0));
        ow_json_count(counts, "need_operator", 1);
        ow_json_count(counts, "duplicated", (ow_rows_number(rows, 1) & OW_MARK_DUPLICATED) != 0);
    }
    ow_rows_end(rows, err);

    rows = ow_sql_query(store, "SELECT destination FROM denial WHERE scope = '' AND step <> ''",
                        NULL, 0);
    while (ow_rows_next(rows))
        ow_json_count(ow_json_branch(census, ow_rows_text(rows, 0)), "denied_routes", 1);
    return ow_rows_end(rows, err);
}
