#include "engine/loop/counts.h"

#include "base/json.h"

void ow_count(const struct ow_engine *engine, const char *destination, const char *measure,
              const char *label)
{
    json_t *measures = ow_json_branch(engine->counts, destination);
    ow_json_count(label ? ow_json_branch(measures, measure) : measures, label ? label : measure, 1);
}

static json_t *commit_times(const struct ow_ledger *ledger)
{
    const double second_us = 1e6;
    struct ow_ledger_counts counts = ow_ledger_counts(ledger);
    json_t *buckets = json_array();
    for (size_t i = 0; i < OW_COMMIT_BOUNDS; i++)
        json_array_append_new(buckets, json_pack("[fI]", (double)ow_commit_bounds_us[i] / second_us,
                                                 (json_int_t)counts.commits_within[i]));
    return json_pack("{so sf sI}", "buckets", buckets, "sum", (double)counts.commit_us / second_us,
                     "count", (json_int_t)counts.commits);
}

void ow_counts_add_to(const struct ow_engine *engine, json_t *census)
{
    json_t *counts = json_deep_copy(engine->counts);
    json_object_update_recursive(json_object_get(census, "destinations"), counts);
    json_object_set_new(census, "commit_seconds", commit_times(engine->ledger));
    json_decref(counts);
}
