/* The kinds of final check, each behind the same table. */
#pragma once

#include "engine/loop/internal.h"
#include "engine/transactions/bindings.h"

/* Borrowed for the callback. */
struct ow_checked {
    json_t
        *checks; /* Each a {name, ok, detail}. NULL if they could not be made, as `fault` says. */
    const char *fault;
    json_t *result;     /* What they have learned; may be NULL. */
    json_t *difference; /* From the `stored` text of its question; may be NULL. */
    int64_t due_at;     /* They cannot pass before it; or 0. */
};

/* It must last until `done` has run, which may be before `run` returns. */
struct ow_checking {
    const struct ow_engine *engine;
    const struct ow_call *call;
    const struct ow_bindings *bindings;
    const json_t *previous; /* See ow_subject_previous(). */
    void (*done)(void *context, const struct ow_checked *checked);
    void *context;
};

struct ow_checker {
    const char *first_check; /* The one that fails when none can be made. */
    /* `question` is borrowed only for the call. */
    void (*run)(struct ow_checking *checking, const struct ow_question *question);
};

extern const struct ow_checker ow_readback_checker;
extern const struct ow_checker ow_article_checker;
extern const struct ow_checker ow_gone_checker;

/* NULL if there is nothing to check. */
const struct ow_checker *ow_checker_of(const struct ow_intent *intent);
