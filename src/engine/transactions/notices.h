/* Telling people. A notice is an operation, stored in the same transaction as the evidence that
 * calls for it, under an id that names the occasion. So no crash loses one, and no restart or other
 * process makes it again. */
#pragma once

#include "engine/transactions/transaction.h"

/* Stores a new operation with its `content`, or the news of a known one, along with the notices
 * that this calls for. Each concern goes into the transaction's list: as ow_notice_content() has
 * it, with the serials of its `notices`, why any audience's was `withheld`, and which fields of
 * any were `unfilled`. A completion is there only for an audience that asks for it. */
enum ow_code ow_store_with_notices(struct ow_transaction *tx, struct ow_operation *operation,
                                   const json_t *content, struct ow_error *err);
