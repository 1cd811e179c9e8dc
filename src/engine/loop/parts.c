/* The jobs of the ledger's parts: of an article's files, and of a command's output. */
#include "article/files.h"
#include "engine/loop/job.h"
#include "engine/transactions/article/files.h"
#include "engine/transactions/locks.h"

static enum ow_code put_part(struct ow_job *job, struct ow_error *err)
{
    const struct ow_text bytes = {.bytes = (char *)json_string_value(job->kept),
                                  .length = json_string_length(job->kept)};
    job->tx.document =
        json_pack("{ss sI}", "digest", job->strings[0], "size", (json_int_t)bytes.length);
    return ow_store_add_part(job->tx.store, job->strings[0], &bytes, err);
}

void ow_engine_put_file(struct ow_engine *engine, const struct ow_actor *actor, const char *digest,
                        const struct ow_text *bytes, const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct ow_job), put_part, ow_job_reply, NULL};
    struct ow_job *job = ow_job_new(engine, &kind, listener);
    ow_job_copy(job, digest);
    ow_lock_id(&job->hint.locks, digest);
    if (ow_part_check(engine->config, actor->caller, digest, bytes, &job->refusal) == OW_OK)
        job->kept = json_stringn_nocheck(bytes->bytes, bytes->length);
    /* The commit that accepts its operation looks for the part, and makes it durable. */
    ow_job_run(job, OW_NOTES);
}

static enum ow_code keep_part(struct ow_job *job, struct ow_error *err)
{
    const struct ow_text *bytes = &job->turn.answer;
    job->tx.document = json_pack("{so}", "digest", ow_part_digest(bytes));
    const char *digest = json_string_value(json_object_get(job->tx.document, "digest"));
    if (ow_store_add_part(job->tx.store, digest, bytes, err) != OW_OK)
        return err->code;
    return ow_store_use_part(job->tx.store, job->hint.serial, digest, err);
}

void ow_engine_keep_part(struct ow_engine *engine, int64_t serial, const struct ow_text *bytes,
                         const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct ow_job), keep_part, ow_job_reply, NULL};
    struct ow_job *job = ow_job_new(engine, &kind, listener);
    job->hint.serial = serial;
    ow_text_add_bytes(&job->turn.answer, bytes->bytes, bytes->length);
    /* The commit of the report makes it durable. */
    ow_job_run(job, OW_NOTES);
}

static enum ow_code read_part(struct ow_job *job, struct ow_error *err)
{
    return ow_store_part(job->tx.store, job->strings[0], &job->turn.answer, err);
}

void ow_engine_read_part(struct ow_engine *engine, const char *digest,
                         const struct ow_listener *listener)
{
    static const struct ow_job_kind kind = {sizeof(struct ow_job), read_part, ow_job_reply, NULL};
    struct ow_job *job = ow_job_new(engine, &kind, listener);
    ow_job_copy(job, digest);
    ow_job_run(job, OW_READS);
}
