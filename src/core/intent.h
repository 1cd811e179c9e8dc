/* What a configuration says about one action. The config layer makes and owns all of it; it never
 * changes afterwards, so any thread may read it. */
#pragma once

#include <jansson.h>
#include <stddef.h>
#include <stdint.h>

#include "base/digest.h"
#include "core/terms.h"

enum { OW_STEPS_MAX = 16, OW_ROUTES_MAX = 16, OW_STEP_ITEMS_MAX = 250, OW_RATE_LIMITS_MAX = 4 };

struct ow_article_terms; /* See config/article.h. */
struct ow_template;      /* See config/template.h. */

/* Gives a verdict other than the default, or a reason, to answers with an HTTP or exit status from
 * `lowest` to `highest` that meet its conditions. */
struct ow_verdict_rule {
    int lowest;
    int highest;
    enum ow_verdict verdict;
    /* Each of these may be NULL. */
    const json_t *headers;   /* A header's name, in lower case, to a condition. */
    const json_t *body;      /* A pointer to a condition. */
    const char *text;        /* What the body must hold, whatever its format. */
    const char *explanation; /* For people. */
    /* How long to wait, if the answer has no Retry-After. */
    const char *wait_header; /* It holds a time, in seconds since 1970. */
    int64_t wait_ms;
};

/* How the answers to a call are read. */
struct ow_reading {
    const struct ow_verdict_rule *rules; /* The first that fits decides. */
    size_t rule_count;
    bool is_xml;
    const char *xml_item; /* The name of the elements that make their parent a list; may be NULL. */
};

/* One use of a transport. `request` renders to the object that routes/routes.h describes. */
struct ow_call {
    enum ow_transport transport;
    const struct ow_template *request;
    int64_t timeout_ms;
    const char *ca_file;     /* NULL: the system's authorities. */
    const char *client_cert; /* These two may be NULL. */
    const char *client_key;
    const char *folder; /* Where a child runs, and where a relative path starts. */
    struct ow_reading reading;
};

struct ow_contract {
    enum ow_contract_kind kind;
    const char *scope;   /* Of a key. */
    int64_t lifetime_ms; /* Of a key. */
    /* Of a key: a digest of where the request goes, and of each part of it that may be the key. */
    const char *fingerprint;
};

/* What is done, in order, between an attempt's recording and its write. */
struct ow_preliminaries {
    const struct ow_preliminary *items;
    size_t count;
};

struct ow_route {
    const char *name;
    struct ow_preliminaries before;
    struct ow_call call;
    struct ow_contract contract;
    const json_t *result; /* See routes/result.h; may be NULL. */
};

/* Refuses to go on if `condition` holds and none of `exceptions` does. */
struct ow_precondition {
    const struct ow_template *condition;  /* NULL: it always holds. */
    const struct ow_template *exceptions; /* A list. */
    const struct ow_template *reason;
    bool only_remarks; /* It lets the write pass, and the record tells of the reason. */
};

enum { OW_EACH_ITEMS_MAX = 100 };

/* A guard if that has a `reason`; else a request, which must be harmless to repeat. */
struct ow_preliminary {
    struct ow_precondition guard;
    struct ow_route request;
    const struct ow_template *each; /* A list, for each of whose items it is made; may be NULL. */
};

/* How a request names the page that it wants, where no link does. */
enum ow_paging_kind {
    OW_PAGING_NONE,
    OW_PAGING_TOKEN,  /* By the value at `pointer` in the answer before. */
    OW_PAGING_LAST,   /* By that in its last item. */
    OW_PAGING_OFFSET, /* By the number of items so far. */
    OW_PAGING_NUMBER, /* By its number. */
};

struct ow_paging {
    enum ow_paging_kind kind;
    const char *parameter; /* A name, or a pointer into the request's JSON. */
    const char *pointer;
    const char *more;  /* Points to whether a page follows; may be NULL. */
    const char *total; /* Points to the length of the whole list; may be NULL. */
};

/* Narrows a lookup to what is no older than its operation. */
struct ow_since {
    const char *parameter; /* NULL: it is not narrowed. */
    bool is_unix;          /* Seconds since 1970, not RFC 3339. */
    int64_t margin_ms;     /* For clocks that differ. */
};

struct ow_lookup {
    struct ow_call call;
    const char *items;               /* A pointer to the list; NULL: the answer is the one item. */
    const struct ow_template *match; /* Renders to an object: pointer to condition. */
    const json_t *result;            /* As a route's. */
    bool follows_links;
    bool takes_only_query; /* Of a next-page link. */
    struct ow_paging paging;
    struct ow_since since;
    bool needs_wrapped_server; /* Only the `wrap` that runs that server can ask it. */
    size_t pages_max;          /* If not 0, the list is taken to end after so many. */
    bool is_optional;          /* Of a first lookup: if it fails, the step is sent all the same. */
    bool always;
    bool proves_absence;
    int64_t absence_after_ms;
};

/* Waits for the job that the step before has started. It only reads. */
struct ow_poll {
    struct ow_call call;
    const char *starter;              /* That step's name. */
    const struct ow_template *done;   /* As a lookup's `match`. */
    const struct ow_template *failed; /* Likewise; may be NULL. */
    const json_t *result;
    int64_t patience_ms;
};

struct ow_step {
    const char *name;
    enum ow_level reaches;
    bool creates;
    const struct ow_route *routes;
    size_t route_count;
    const struct ow_poll *poll;     /* NULL, unless it has no routes. */
    const struct ow_lookup *lookup; /* May be NULL. */
    /* What a new or restored ledger asks before it sends, since the destination may have the effect
     * from a time that the ledger does not know. May be NULL. */
    const struct ow_lookup *first_lookup;
    const struct ow_template *provides; /* Result fields that no answer holds; may be NULL. */
    /* A step with `each` is never done itself. An operation does as many of these copies as it has
     * items, each with its own name, key and evidence. NULL for any other step. */
    const struct ow_step *copies;
    size_t item; /* Of a copy, from 1; else 0. */
};

enum ow_check_kind { OW_CHECK_NONE, OW_CHECK_READBACK, OW_CHECK_ARTICLE, OW_CHECK_GONE };
extern const char *const ow_check_kind_names[];

struct ow_check {
    enum ow_check_kind kind;
    bool needs_wrapped_server;        /* As of a lookup. */
    bool reads_previous;              /* It compares with the subject's earlier versions too. */
    struct ow_call call;              /* Its `request` is for the kind's table to read. */
    const struct ow_template *expect; /* As a lookup's `match`; may be NULL. */
};

struct ow_retry {
    size_t attempts;
    int64_t first_delay_ms;
    int64_t max_delay_ms;
    int64_t patience_ms;
};

/* What a destination takes from all processes together. */
struct ow_rate {
    struct {
        size_t writes;
        int64_t period_ms;
    } limits[OW_RATE_LIMITS_MAX];
    size_t limit_count;
    size_t at_once; /* 0 for any number. */
};

struct ow_intent {
    const char *destination;
    const char *name;
    /* For one that withdraws or renames the subjects of another: that one. The ledger files its
     * operations under that name, so that both share their holds, order and memory. Else NULL. */
    const struct ow_intent *base;
    bool renames;
    const char *description;   /* May be NULL. */
    const json_t *schema;      /* Of the content: as given, or from the templates' fields. */
    const json_t *used_fields; /* Its keys are the content's that a template reads; NULL for all. */
    const json_t *used_results; /* Its keys are the result fields that a template reads. */
    const json_t *results;      /* Its keys are the result fields that its steps give. */
    enum ow_per_subject per_subject;
    bool holds_repeats; /* False for `hold_window: off`. */
    int64_t hold_window_ms;
    bool needs_approval;
    int64_t approval_ms;
    bool uses_last_result;
    bool is_relayed; /* See relay.h. */
    /* Of a path of the proxy: what repeats get of the {{item}} that its lookup has found. */
    const struct ow_template *answer; /* NULL: the item as it is. */
    int answer_status;                /* 0 for any other intent. */
    struct ow_retry retry;
    struct ow_rate rate;
    const struct ow_step *steps;
    size_t step_count;
    struct ow_check check;
    struct ow_preliminaries doctor; /* Reads that show whether the destination would accept it. */
    struct ow_preliminaries find;   /* Reads that seek an article by its slug alone. */
    struct ow_preliminaries adopt;  /* Reads that show what a result, to be adopted, stands for. */
    const struct ow_article_terms *article; /* NULL if the content is no article. */
    struct ow_hex plan; /* Digest of the steps, less credentials, time-outs and retry settings. */
};

/* The name under which the ledger has its operations. */
const char *ow_intent_filed_as(const struct ow_intent *intent);

/* NULL if the intent has no such step. */
const struct ow_step *ow_intent_step(const struct ow_intent *intent, const char *name);

/* How many steps an operation with this many items has to do. */
size_t ow_intent_step_count(const struct ow_intent *intent, size_t items);

/* The name from which its `op.key` is made. */
const char *ow_step_key_name(const struct ow_step *step);

/* A new list of the fields that an answer must give for this step to count as applied. */
json_t *ow_step_result_fields(const struct ow_step *step);
