#include "ledger/columns.h"

#include <assert.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"

static_assert(OW_MARK_OPEN == 1 && OW_MARK_RUNNING == 2 && OW_MARK_NEEDS_OPERATOR == 4 &&
                  OW_MARK_UNSETTLED == 8 && OW_MARK_OCCUPIES == 16 && OW_MARK_SENT == 32 &&
                  OW_MARK_TOUCHED == 64 && OW_MARK_RELEASABLE == 128 && OW_MARK_UNHEARD == 256 &&
                  OW_MARK_DUPLICATED == 512 && OW_MARK_AWAITED == 1024 &&
                  OW_MARK_UNEXPLAINED == 2048,
              "ledgers hold the marks by number");
static_assert(OW_STATE_AWAITING_APPROVAL == 0 && OW_STATE_QUEUED == 1 && OW_STATE_IN_FLIGHT == 2 &&
                  OW_STATE_UNKNOWN == 3 && OW_STATE_SAVED == 4 && OW_STATE_DELIVERY_STARTED == 5 &&
                  OW_STATE_CONFIRMED == 6 && OW_STATE_PUBLICLY_VERIFIED == 7 &&
                  OW_STATE_FAILED == 8 && OW_STATE_DENIED == 9 && OW_STATE_CANCELLED == 10 &&
                  OW_STATE_SUPERSEDED == 11 && OW_STATE_ABANDONED == 12,
              "ledgers hold the states by number");

enum { LIKENESS_DIGITS = 11 }; /* SQLite stores that in six bytes. */

int64_t ow_likeness(const struct ow_identity *identity)
{
    const char *fields[] = {identity->destination, identity->intent, identity->subject,
                            identity->version};
    struct ow_text joined = {0};
    for (size_t i = 0; i < OW_COUNT(fields); i++)
        ow_text_add_bytes(&joined, fields[i], strlen(fields[i]) + 1);
    struct ow_hex digest = ow_sha256(joined.bytes, joined.length);
    ow_text_free(&joined);
    digest.text[LIKENESS_DIGITS] = '\0';
    return ow_later(strtoll(digest.text, NULL, 16), 1); /* 0 stands for none. */
}

enum ow_code ow_rows_json(struct ow_rows *rows, int column, json_t **out, struct ow_error *err)
{
    const char *text = ow_rows_text(rows, column);
    if (ow_json_parse_stored(text, strlen(text), out, err) == OW_OK)
        return OW_OK;
    return ow_fail(err, OW_UNAVAILABLE,
                   "a record in the ledger is damaged (%s); restore the ledger from a backup",
                   err->message);
}

enum ow_code ow_rows_only_json(struct ow_rows *rows, json_t **out, struct ow_error *err)
{
    *out = NULL;
    enum ow_code code = ow_rows_next(rows) ? ow_rows_json(rows, 0, out, err) : OW_OK;
    return ow_rows_end(rows, err) == OW_OK ? code : err->code;
}
