#include "engine/news.h"

#include "core/doubt.h"
#include "engine/denials.h"
#include "engine/turn.h"

#define RETRY_AFTER_MS_MAX OW_DAY_MS

int64_t ow_quiet_until(int64_t retry_after_ms)
{
    return retry_after_ms > 0 ? ow_now() + ow_earlier(retry_after_ms, RETRY_AFTER_MS_MAX) : 0;
}

struct ow_news *ow_news_new(const struct ow_entry *entry, int64_t began_at)
{
    struct ow_news *news = ow_alloc(1, sizeof *news);
    *news = (struct ow_news){.entry = ow_entry_copy(entry), .began_at = began_at};
    return news;
}

void ow_news_free(struct ow_news *news)
{
    if (news)
        ow_entry_free(&news->entry);
    free(news);
}

static enum ow_code add_verdict(struct ow_job *job, struct ow_store *store, struct ow_entry entry,
                                struct ow_error *err)
{
    struct ow_operation *operation = job->operation;
    if (entry.attempt > operation->facts.attempt_count)
        return ow_fail(err, OW_UNAVAILABLE, "the ledger has lost an attempt of %s",
                       operation->identity.id);
    if (ow_facts_have_verdict(&operation->facts, entry.attempt, &entry))
        return OW_OK;

    json_t *result = NULL;
    if (entry.verdict == OW_VERDICT_APPLIED &&
        ow_turn_complete_result(job, store, entry.step, entry.result, &result, err) != OW_OK)
        return err->code;
    entry.result = result;
    ow_operation_append(operation, &entry);
    json_decref(result);
    return ow_denials_note(store, &operation->identity, &entry, err);
}

static enum ow_code add_lookup(struct ow_job *job, struct ow_store *store, struct ow_entry entry,
                               struct ow_error *err)
{
    const struct ow_look look = {
        .step = ow_intent_step(job->intent, entry.step),
        .began_at = job->news->began_at,
        .attempts_before = entry.attempt,
        .finding = entry.finding,
    };
    json_t *matches = entry.finding == OW_LOOKUP_FOUND ? json_array() : NULL;
    enum ow_code code = OW_OK;
    for (size_t i = 0; matches && code == OW_OK && i < json_array_size(entry.values); i++) {
        json_t *match = NULL;
        code = ow_turn_complete_result(job, store, entry.step, json_array_get(entry.values, i),
                                       &match, err);
        json_array_append_new(matches, match);
    }
    entry.values = matches;
    entry.attempt = ow_attempts_looked_at(&job->operation->facts, &look);
    entry.absent_through = ow_absent_through(&job->operation->facts, job->intent, &look);
    if (code == OW_OK)
        ow_operation_append(job->operation, &entry);
    json_decref(matches);
    return code;
}

static enum ow_code add_news(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    const struct ow_entry entry = job->news->entry;
    if (entry.kind == OW_ENTRY_VERDICT)
        return add_verdict(job, store, entry, err);
    if (entry.kind == OW_ENTRY_LOOKUP)
        return add_lookup(job, store, entry, err);
    ow_operation_append(job->operation, &entry);
    return OW_OK;
}

enum ow_code ow_news_record(struct ow_job *job, struct ow_store *store, struct ow_error *err)
{
    struct ow_operation *operation = NULL;
    if (ow_store_load(store, job->serial, &operation, err) != OW_OK)
        return err->code;
    if (!operation)
        return ow_fail(err, OW_UNAVAILABLE, "the ledger has lost an operation");
    ow_job_hold(job, operation);
    if (job->news && add_news(job, store, err) != OW_OK)
        return err->code;
    return ow_turn_take(job, store, err);
}
