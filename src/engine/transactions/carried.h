/* A carried call is a relayed operation whose caller makes the send itself: a function in a
 * program, or a command. No driver waits for it, so its report may come to any process. With none,
 * it becomes unknown at its deadline, or when the process that let it go dies. */
#pragma once

#include "engine/transactions/news.h"
#include "engine/transactions/requests.h"
#include "engine/transactions/survey.h"

struct ow_carried_call {
    const char *destination; /* OW_FUNCTIONS or OW_COMMANDS. */
    const char *name;
    const char *id; /* With NULL it is known by its arguments, for `repeat_window_ms`. */
    const json_t *arguments;
    /* A digest of what the function knows beside them, such as its object's fields; may be NULL. */
    const char *origin;
    const json_t *aliases; /* Its names in programs that were started otherwise; may be NULL. */
    const json_t *distinct_from; /* May be NULL. */
    int64_t timeout_ms;
    int64_t repeat_window_ms;
};

/* What is wrong with it whatever the ledger holds. */
enum ow_code ow_carried_check(const struct ow_config *config, const char *caller,
                              const struct ow_carried_call *call, struct ow_error *err);

/* Weighs it against what is unknown or denied, at any door; OW_HELD if that holds it. Free `survey`
 * either way. */
enum ow_code ow_carried_survey(struct ow_transaction *tx, const struct ow_keyed_request *request,
                               const json_t *content, struct ow_survey *survey,
                               struct ow_error *err);

/* A new object of what lists show of it. */
json_t *ow_carried_about(const struct ow_config *config, const struct ow_identity *identity,
                         const json_t *content);

/* Records the verdict in `news`. A repeat of a report adds nothing. */
enum ow_code ow_carried_report(struct ow_transaction *tx, const char *caller, const char *id,
                               const struct ow_news *news, struct ow_turn *turn,
                               struct ow_error *err);
