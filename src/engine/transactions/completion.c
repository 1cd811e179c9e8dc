#include "engine/transactions/completion.h"

#include <string.h>

#include "core/concern.h"

enum { DIGEST_DIGITS = 24 };

static enum ow_level level_for(const struct ow_audience *audience, const struct ow_intent *intent)
{
    bool is_article = intent && intent->article;
    return audience->reached == OW_REACHED_NOTHING && is_article ? OW_REACHED_PUBLICLY_VERIFIED
                                                                 : audience->reached;
}

static struct ow_hex digest_of(const struct ow_identity *identity, bool is_of_subject)
{
    char *name = is_of_subject ? ow_format("%s\n%s\n%s", identity->destination, identity->intent,
                                           identity->subject)
                               : ow_format("%s\n%s", identity->caller, identity->id);
    struct ow_hex digest = ow_sha256(name, strlen(name));
    digest.text[DIGEST_DIGITS] = '\0';
    free(name);
    return digest;
}

/* A correction is no news even if the first version came before there was an audience. */
static enum ow_code is_first_version(struct ow_store *store, const struct ow_operation *operation,
                                     enum ow_level level, bool *out, struct ow_error *err)
{
    const struct ow_selection complete = {
        .destination = operation->identity.destination,
        .intent = operation->identity.intent,
        .subject = operation->identity.subject,
        .states = (level <= OW_REACHED_SAVED ? 1U << OW_STATE_SAVED : 0) |
                  (level <= OW_REACHED_DELIVERY_STARTED ? 1U << OW_STATE_DELIVERY_STARTED : 0) |
                  (level <= OW_REACHED_CONFIRMED ? 1U << OW_STATE_CONFIRMED : 0) |
                  1U << OW_STATE_PUBLICLY_VERIFIED,
        .marks = OW_MARK_RELEASABLE,
        .before_serial = operation->serial};
    bool has_earlier = false;
    enum ow_code code = ow_operations_exist(store, complete, &has_earlier, err);
    *out = !has_earlier;
    return code;
}

enum ow_code ow_completion_find(struct ow_transaction *tx, const struct ow_audience *audience,
                                const struct ow_operation *operation, size_t length,
                                struct ow_completion *out, struct ow_error *err)
{
    const struct ow_intent *intent = ow_intent_of(tx->config, operation);
    *out = (struct ow_completion){.level = level_for(audience, intent)};
    /* An article that is taken down or moved is no new article. */
    bool is_revision = ow_facts_action(&operation->facts) != NULL;
    if (is_revision && !ow_audience_names(audience, operation))
        return OW_OK;
    if (!ow_completed_since(operation, length, out->level)) {
        out->falls_short = ow_completed_since(operation, length, OW_REACHED_NOTHING);
        return OW_OK;
    }
    bool is_of_subject = !is_revision && intent && intent->per_subject == OW_PER_SUBJECT_LATEST &&
                         *operation->identity.subject && !audience->hears_of_every_version;
    out->digest = digest_of(&operation->identity, is_of_subject);
    out->is_due = true;
    if (is_of_subject &&
        is_first_version(tx->store, operation, out->level, &out->is_due, err) != OW_OK)
        return err->code;

    /* One that was complete in the backup may have been rechecked since. */
    struct ow_restoration restoration = {0};
    if (!ow_completed_since(operation, length, OW_REACHED_NOTHING) &&
        ow_store_restoration(tx->store, &restoration, err) != OW_OK)
        return err->code;
    out->may_have_been_told =
        operation->facts.may_be_behind || operation->facts.closed_at <= restoration.at;
    return OW_OK;
}
