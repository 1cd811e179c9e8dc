/* The answers that relayed operations replay. */
#include "core/relay.h"
#include "ledger/database.h"

enum ow_code ow_store_answer(struct ow_store *store, int64_t serial, size_t *attempt,
                             struct ow_text *answer, struct ow_error *err)
{
    struct ow_rows *rows = ow_sql_query(store, "SELECT attempt, body FROM answer WHERE serial = ?1",
                                        OW_VALUES(OW_NUMBER(serial)));
    *attempt = 0;
    if (ow_rows_next(rows)) {
        *attempt = (size_t)ow_rows_number(rows, 0);
        ow_rows_add_bytes(rows, 1, answer);
    }
    return ow_rows_end(rows, err);
}

enum ow_code ow_store_set_answer(struct ow_store *store, const struct ow_operation *operation,
                                 const struct ow_text *answer, struct ow_error *err)
{
    static const char sql[] =
        "INSERT INTO answer (serial, attempt, is_final, body) VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT (serial) DO UPDATE SET attempt = ?2, is_final = ?3, body = ?4";
    const struct ow_facts *facts = &operation->facts;
    bool is_final = facts->complete && ow_relay_answer_stands(facts, facts->attempt_count);
    return ow_sql_change_one(store, "answer", sql,
                             OW_VALUES(OW_NUMBER(operation->serial),
                                       OW_NUMBER(facts->attempt_count), OW_NUMBER(is_final),
                                       OW_BYTES(answer)),
                             err);
}
