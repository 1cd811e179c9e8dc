#include "doors/api/metrics.h"

#include "base/json_write.h"
#include "core/concern.h"

struct metric {
    const char *name;
    const char *type;
    const char *help;
    const char *member; /* Of the measures. */
    const char *label;  /* If set, the member is an object with a count for each of its values, */
    const char *const *values; /* which are the first `value_count` of these. */
    size_t value_count;
};

static const struct metric metrics[] = {
    {"open_operations", "gauge", "Open operations in the ledger.", "open", "state", ow_state_names,
     OW_STATE_DELIVERY_STARTED + 1},
    {"operations_needing_operator", "gauge", "Operations in the ledger that wait for a person.",
     .member = "need_operator"},
    {"oldest_unknown_age_seconds", "gauge", "Time since the oldest attempt in doubt was sent.",
     .member = "oldest_unknown_seconds"},
    {"operations_with_duplicates", "gauge", "Operations whose duplicates nobody has dealt with.",
     .member = "duplicated"},
    {"standing_denials", "gauge", "Routes whose last answer was a denial.",
     .member = "denied_routes"},
    {"operations_accepted_total", "counter", "New operations.", .member = "accepted"},
    {"operations_replayed_total", "counter", "Requests whose id was known.", .member = "replayed"},
    {"attempts_total", "counter", "Attempts that have ended.", "verdicts", "verdict",
     ow_verdict_names, OW_VERDICT_DENIED + 1},
    {"lookups_total", "counter", "Lookups that have ended.", "lookups", "finding", ow_finding_names,
     OW_LOOKUP_FOUND + 1},
    {"concerns_total", "counter", "Times that an operation needed a person or ended badly.",
     "concerns", "reason", ow_concern_names, OW_CONCERN_COMPLETE},
    {"notices_withheld_total", "counter", "Notices that were called for, but not made.",
     .member = "notices_withheld"},
};

static void add_value(struct ow_text *text, const json_t *number)
{
    ow_text_add(text, " ");
    if (number)
        ow_text_add_json(text, number);
    else
        ow_text_add(text, "0");
    ow_text_add(text, "\n");
}

static void add_histogram(struct ow_text *text, const char *name, const json_t *histogram)
{
    const json_t *buckets = json_object_get(histogram, "buckets");
    for (size_t i = 0; i < json_array_size(buckets); i++) {
        const json_t *bucket = json_array_get(buckets, i);
        ow_text_printf(text, "onceward_%s_bucket{le=\"%g\"}", name,
                       json_number_value(json_array_get(bucket, 0)));
        add_value(text, json_array_get(bucket, 1));
    }
    ow_text_printf(text, "onceward_%s_bucket{le=\"+Inf\"}", name);
    add_value(text, json_object_get(histogram, "count"));
    ow_text_printf(text, "onceward_%s_sum", name);
    add_value(text, json_object_get(histogram, "sum"));
    ow_text_printf(text, "onceward_%s_count", name);
    add_value(text, json_object_get(histogram, "count"));
}

static void add_series(struct ow_text *text, const struct metric *metric, const char *destination)
{
    /* JSON's escapes are Prometheus's, and no name has a control character. */
    ow_text_printf(text, "onceward_%s{destination=", metric->name);
    ow_text_add_json_string(text, destination);
}

static void add_samples(struct ow_text *text, const struct metric *metric, const char *destination,
                        const json_t *measure)
{
    for (size_t i = 0; i < metric->value_count; i++) {
        add_series(text, metric, destination);
        ow_text_printf(text, ",%s=\"%s\"}", metric->label, metric->values[i]);
        add_value(text, json_object_get(measure, metric->values[i]));
    }
    if (!metric->label) {
        add_series(text, metric, destination);
        ow_text_add(text, "}");
        add_value(text, measure);
    }
}

static void add_heading(struct ow_text *text, const struct metric *metric)
{
    ow_text_printf(text, "# HELP onceward_%s %s\n", metric->name, metric->help);
    ow_text_printf(text, "# TYPE onceward_%s %s\n", metric->name, metric->type);
}

void ow_text_add_metrics(struct ow_text *text, const json_t *measures)
{
    static const struct metric commits = {"ledger_commit_seconds", "histogram",
                                          "Time that durable commits took.",
                                          .member = "commit_seconds"};
    const char *destination = NULL;
    const json_t *counts = NULL;
    for (const struct metric *metric = metrics; metric < metrics + OW_COUNT(metrics); metric++) {
        add_heading(text, metric);
        json_object_foreach (json_object_get(measures, "destinations"), destination, counts)
            add_samples(text, metric, destination, json_object_get(counts, metric->member));
    }
    add_heading(text, &commits);
    add_histogram(text, commits.name, json_object_get(measures, commits.member));
}
