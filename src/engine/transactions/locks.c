#include "engine/transactions/locks.h"

#include <assert.h>
#include <string.h>

#include "core/pace.h"
#include "core/subject.h"

/* The key is an FNV-1a hash. Names that share a key only wait needlessly. */
static void add(struct ow_locks *locks, char kind, const char *name, size_t length)
{
    uint64_t hash = UINT64_C(14695981039346656037) ^ (unsigned char)kind;
    for (size_t i = 0; i <= length; i++)
        hash = hash * UINT64_C(1099511628211) ^ (i < length ? (unsigned char)name[i] : 0);
    assert(locks->count < OW_LOCKS_MAX);
    locks->keys[locks->count++] = (int64_t)(hash >> 2);
}

void ow_lock_id(struct ow_locks *locks, const char *id)
{
    add(locks, 'i', id, strcspn(id, "~"));
}

void ow_lock_rivals(struct ow_locks *locks, const struct ow_identity *identity)
{
    struct ow_text name = {0};
    ow_text_add_bytes(&name, identity->destination, strlen(identity->destination) + 1);
    ow_text_add(&name, *identity->subject ? identity->subject : identity->version);
    add(locks, 's', name.bytes, name.length);
    ow_text_free(&name);
}

void ow_lock_tool_calls(struct ow_locks *locks)
{
    add(locks, 't', "", 0);
}

static void lock_destination(struct ow_locks *locks, const struct ow_intent *intent)
{
    add(locks, 'd', intent->destination, strlen(intent->destination));
}

/* The count of a `rate` is one record. Articles share their slugs, their uploads, and the hold on
 * a copy under another slug. */
static bool shares_destination(const struct ow_config *config, const struct ow_intent *intent)
{
    const struct ow_destination *destination = ow_config_destination(config, intent->destination);
    for (size_t i = 0; i < destination->intent_count; i++)
        if (ow_rate_is_stated(&destination->intents[i].rate))
            return true;
    return intent->article || intent->base;
}

struct ow_locks ow_locks_for(const struct ow_config *config, const struct ow_intent *intent,
                             const struct ow_identity *identity)
{
    struct ow_locks locks = {0};
    if (!intent || intent->renames) /* Which subjects it concerns is only known later. */
        return locks;
    if (identity->id)
        ow_lock_id(&locks, identity->id);
    ow_lock_rivals(&locks, identity);
    if (!intent->is_relayed && shares_destination(config, intent))
        lock_destination(&locks, intent);
    return locks;
}

struct ow_locks ow_locks_of(const struct ow_config *config, const struct ow_intent *intent,
                            const struct ow_operation *operation)
{
    struct ow_locks locks = {0};
    if (operation->is_sought_by_id_alone)
        ow_lock_id(&locks, operation->identity.id);
    else
        locks = ow_locks_for(config, intent, &operation->identity);
    if (locks.count > 0 && operation->facts.hearing != OW_HEARING_NO_CALL)
        ow_lock_tool_calls(&locks);
    return locks;
}

/* A pause and a route's last answer are the whole destination's. */
void ow_lock_for_news(struct ow_locks *locks, const struct ow_intent *intent,
                      const struct ow_entry *news)
{
    bool is_denial = news->kind == OW_ENTRY_VERDICT && news->verdict == OW_VERDICT_DENIED;
    if (locks->count > 0 && !intent->is_relayed && (news->until_at || is_denial))
        lock_destination(locks, intent);
}
