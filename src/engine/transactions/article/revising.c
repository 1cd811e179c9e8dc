#include "engine/transactions/article/revising.h"

#include <stdio.h>

#include "article/source/slug.h"
#include "base/json.h"
#include "core/hold.h"
#include "engine/transactions/article/admission.h"
#include "engine/transactions/input.h"
#include "engine/transactions/subject.h"

/* All that the ledger has of one slug. Each pointer but the first two may be NULL. */
struct slug {
    struct ow_identity identity;
    json_t *memory;
    struct ow_operation *current;   /* The newest that has touched it. */
    struct ow_operation *unsettled; /* The newest that is open, or was abandoned. */
    struct ow_operation *renaming;  /* That takes it elsewhere, unless that has come to nothing. */
};

static struct ow_subject subject_of(const struct ow_identity *identity, const char *name)
{
    return (struct ow_subject){identity->destination, identity->intent, name};
}

static enum ow_code read_slug(struct ow_store *store, const struct ow_identity *like,
                              const char *name, struct slug *out, struct ow_error *err)
{
    const struct ow_subject subject = subject_of(like, name);
    *out = (struct slug){.identity = *like};
    out->identity.subject = name;
    if (ow_store_subject(store, &subject, &out->memory, err) != OW_OK ||
        ow_store_newest(store, ow_on_subject(&out->identity, OW_MARK_OCCUPIES | OW_MARK_TOUCHED),
                        &out->current, err) != OW_OK ||
        ow_store_newest(store, ow_on_subject(&out->identity, OW_MARK_UNSETTLED), &out->unsettled,
                        err) != OW_OK)
        return err->code;
    const json_t *renamed = json_object_get(out->memory, "renamed");
    if (renamed && ow_store_find(store, ow_json_text(renamed, "caller"),
                                 ow_json_text(renamed, "id"), &out->renaming, err) != OW_OK)
        return err->code;
    if (out->renaming && !json_object_get(renamed, "is_done") &&
        !(ow_operation_standing(out->renaming).marks & OW_MARK_UNSETTLED)) {
        ow_operation_free(out->renaming);
        out->renaming = NULL;
    }
    return OW_OK;
}

static void free_slug(struct slug *slug)
{
    json_decref(slug->memory);
    ow_operation_free(slug->current);
    ow_operation_free(slug->unsettled);
    ow_operation_free(slug->renaming);
}

static bool is_known(const struct slug *slug)
{
    return slug->current || json_object_get(slug->memory, "last") ||
           json_object_size(json_object_get(slug->memory, "created")) > 0;
}

static enum ow_code hold_by(struct ow_transaction *tx, const struct slug *slug,
                            const struct ow_operation *holder, const char *reason,
                            struct ow_error *err)
{
    ow_name_holder(tx, slug->identity.caller, holder);
    return ow_fail(err, OW_HELD, "held, and nothing was sent: the slug %.200s %s",
                   slug->identity.subject, reason);
}

/* A file that still has the old name would otherwise make a second post. */
static enum ow_code check_not_renamed(struct ow_transaction *tx, const struct slug *slug,
                                      struct ow_error *err)
{
    if (!slug->renaming)
        return OW_OK;
    char *reason = ow_format("has been renamed to %.200s. Use that one, in the file's name or its "
                             "`slug`. To give the old one to another article, `release` it first",
                             slug->renaming->identity.subject);
    bool is_done = ow_json_pointer(slug->memory, "/renamed/is_done") != NULL;
    enum ow_code code = hold_by(tx, slug, slug->renaming,
                                is_done ? reason : "is being renamed. Settle that first", err);
    free(reason);
    return code;
}

static enum ow_code refuse_unknown(const struct slug *slug, struct ow_error *err)
{
    return ow_fail(err, OW_NOT_FOUND,
                   "nothing was sent: this ledger has published no article \"%.200s\" at %s. %s",
                   slug->identity.subject, slug->identity.destination,
                   slug->unsettled ? "To stop the one that waits, `cancel` it"
                                   : "If it is there all the same, `adopt` it first");
}

/* On success, `old->current` is the version that is to move. */
static enum ow_code check_renaming(struct ow_transaction *tx, const struct slug *old,
                                   const char *name, struct ow_error *err)
{
    if (check_not_renamed(tx, old, err) != OW_OK)
        return err->code;
    if (old->unsettled)
        return hold_by(tx, old, old->unsettled, "has an operation that is not over", err);
    if (!is_known(old))
        return refuse_unknown(old, err);
    if (!old->current || !ow_was_published(&old->current->facts) || old->current->facts.is_pruned ||
        ow_facts_withdraw(&old->current->facts))
        return ow_fail(err, OW_WRONG_STATE,
                       "nothing was sent: the ledger has no published text of %.200s to move. "
                       "Publish it first",
                       old->identity.subject);
    struct slug new;
    enum ow_code code = read_slug(tx->store, &old->identity, name, &new, err);
    if (code == OW_OK && (is_known(&new) || new.unsettled))
        code = ow_fail(err, OW_WRONG_STATE,
                       "nothing was sent: the slug %.200s has an article. Choose another; or if "
                       "that one is deleted, `release` it",
                       name);
    free_slug(&new);
    return code;
}

static const char *former_slug(const struct ow_submission *submission)
{
    return ow_json_text(json_object_get(submission->request, "content"), "from");
}

static void take_version(struct ow_submission *submission, const struct ow_operation *operation)
{
    snprintf(submission->version.text, sizeof submission->version.text, "%s",
             operation->identity.version);
}

static enum ow_code take_article(struct ow_transaction *tx, struct ow_submission *submission,
                                 const struct ow_identity *identity, struct ow_turn *turn,
                                 struct ow_error *err)
{
    struct slug old;
    enum ow_code code = read_slug(tx->store, identity, former_slug(submission), &old, err);
    const struct ow_identity *earlier = old.renaming ? &old.renaming->identity : NULL;
    if (code == OW_OK && !submission->id && earlier && ow_same(earlier->caller, identity->caller) &&
        ow_same(earlier->subject, identity->subject)) {
        submission->id = ow_copy(earlier->id);
        take_version(submission, old.renaming);
    } else if (code == OW_OK &&
               (code = check_renaming(tx, &old, identity->subject, err)) == OW_OK &&
               (code = ow_store_content(tx->store, old.current->serial, &turn->content, err)) ==
                   OW_OK) {
        take_version(submission, old.current);
        code = ow_admission_begin(turn->intent, NULL, &turn->content, &submission->article, err);
    }
    free_slug(&old);
    return code;
}

enum ow_code ow_renaming_resolve(struct ow_transaction *tx, struct ow_submission *submission,
                                 struct ow_turn *turn, struct ow_error *err)
{
    static const struct ow_member members[] = {{"from", JSON_STRING, true}, {0}};
    const struct ow_identity identity = {.caller = submission->caller,
                                         .destination = turn->intent->destination,
                                         .intent = ow_intent_filed_as(turn->intent),
                                         .subject = ow_json_text(submission->request, "subject")};
    if (submission->article) /* This is its second run. */
        return OW_OK;
    if (ow_input_check(json_object_get(submission->request, "content"), members, err) != OW_OK)
        return ow_fail(err, OW_INVALID, "content: %s", err->message);
    if (!identity.subject || !*identity.subject || !*former_slug(submission))
        return ow_fail(err, OW_INVALID,
                       "the new slug is the subject, and the old one content.from");
    if (ow_slug_fault(identity.subject))
        return ow_fail(err, OW_INVALID, "the slug \"%.200s\" %s", identity.subject,
                       ow_slug_fault(identity.subject));
    struct ow_operation *known = NULL;
    if (submission->id &&
        ow_store_find(tx->store, submission->caller, submission->id, &known, err) != OW_OK)
        return err->code;
    if (!known)
        return take_article(tx, submission, &identity, turn, err);
    bool is_repeat = ow_same(ow_facts_formerly(&known->facts), former_slug(submission)) &&
                     ow_same(known->identity.subject, identity.subject) &&
                     ow_same(known->identity.destination, identity.destination);
    take_version(submission, known);
    ow_operation_free(known);
    return is_repeat
               ? OW_OK
               : ow_fail(err, OW_ID_REUSED,
                         "nothing was sent: the id %s is bound to another action", submission->id);
}

/* `*known` is a new object: where the post is, and what it is called. */
static enum ow_code describe_post(struct ow_store *store, const struct slug *slug, json_t **known,
                                  struct ow_error *err)
{
    json_t *created = json_object_get(slug->memory, "created");
    json_t *content = NULL;
    *known = json_pack("{sO*}", "title", json_object_get(slug->memory, "title"));
    for (void *each = json_object_iter(created); each; each = json_object_iter_next(created, each))
        json_object_update(*known, json_object_iter_value(each));
    if (slug->current)
        json_object_update_new(*known, ow_facts_result(&slug->current->facts));
    json_object_update(*known, json_object_get(slug->memory, "last"));
    /* That of a draft or a scheduled post may be a preview, which is never taken down. */
    if (!slug->current || !slug->current->facts.complete)
        json_object_del(*known, "url");
    enum ow_code code =
        slug->current ? ow_store_content(store, slug->current->serial, &content, err) : OW_OK;
    ow_json_set_text(*known, "title", ow_json_text(content, "title"));
    json_decref(content);
    return code;
}

enum ow_code ow_revising_admit(struct ow_transaction *tx, const struct ow_submission *submission,
                               const struct ow_intent *intent, const struct ow_identity *identity,
                               struct ow_entry *accepted, struct ow_error *err)
{
    if (!intent->base && !intent->article)
        return OW_OK;
    const char *from = intent->renames ? former_slug(submission) : NULL;
    json_t *known = NULL;
    struct slug slug;
    enum ow_code code = read_slug(tx->store, identity, from ? from : identity->subject, &slug, err);
    if (code == OW_OK)
        code = from ? check_renaming(tx, &slug, identity->subject, err)
                    : check_not_renamed(tx, &slug, err);
    if (code == OW_OK && from && !ow_same(slug.current->identity.version, identity->version))
        code = ow_fail(err, OW_WRONG_STATE, "nothing was sent: %.200s has just changed; ask again",
                       from);
    if (code == OW_OK && intent->base && !from)
        code = is_known(&slug) || (slug.unsettled && slug.unsettled->facts.attempt_count > 0)
                   ? describe_post(tx->store, &slug, &known, err)
                   : refuse_unknown(&slug, err);
    free_slug(&slug);
    if (intent->base) {
        accepted->about = accepted->about ? accepted->about : json_object();
        json_object_update_new(
            accepted->about, json_pack("{ss ss* sO* so*}", "action", intent->name, "formerly", from,
                                       "title", json_object_get(known, "title"), "known", known));
    }
    return code;
}

static bool has_just_applied_step(const struct ow_operation *operation)
{
    for (size_t i = 0; i < operation->facts.step_count; i++) {
        const struct ow_step_facts *step = &operation->facts.steps[i];
        if (step->applied && !step->skipped && !step->item &&
            step->applied_seq > operation->stored_length)
            return true;
    }
    return false;
}

/* The versions before it no longer stand, so they hold no repeat and can be pruned. */
static enum ow_code retire(struct ow_transaction *tx, const struct ow_operation *operation,
                           const char *name, json_t *memory, struct ow_error *err)
{
    const struct ow_subject subject = subject_of(&operation->identity, name);
    const struct ow_entry release = {.kind = OW_ENTRY_RELEASED,
                                     .at = tx->now,
                                     .by = operation->identity.caller,
                                     .detail = ow_facts_formerly(&operation->facts)
                                                   ? "the article was renamed"
                                                   : "the article was unpublished"};
    return ow_subject_reset(tx, &subject, memory, &release, err);
}

static enum ow_code hand_over(struct ow_transaction *tx, const struct ow_operation *operation,
                              const json_t *old, struct ow_error *err)
{
    const struct ow_subject subject = subject_of(&operation->identity, operation->identity.subject);
    json_t *memory = NULL;
    enum ow_code code = ow_store_subject(tx->store, &subject, &memory, err);
    json_object_set(memory, "created", json_object_get(old, "created"));
    json_object_del(memory, "renamed");
    if (code == OW_OK)
        code = ow_store_set_subject(tx->store, &subject, memory, err);
    json_decref(memory);
    return code;
}

static enum ow_code remember_renaming(struct ow_transaction *tx,
                                      const struct ow_operation *operation, json_t *old,
                                      bool is_applied, struct ow_error *err)
{
    const struct ow_identity *identity = &operation->identity;
    const struct ow_subject subject = subject_of(identity, ow_facts_formerly(&operation->facts));
    if (ow_json_pointer(old, "/renamed/is_done"))
        return OW_OK;
    json_object_set_new(old, "renamed",
                        json_pack("{ss ss ss so*}", "to", identity->subject, "caller",
                                  identity->caller, "id", identity->id, "is_done",
                                  is_applied ? json_true() : NULL));
    if (!is_applied)
        return ow_store_set_subject(tx->store, &subject, old, err);
    if (hand_over(tx, operation, old, err) != OW_OK)
        return err->code;
    json_object_del(old, "created");
    json_object_del(old, "last");
    json_object_del(old, "title");
    return retire(tx, operation, subject.name, old, err);
}

enum ow_code ow_revising_remember(struct ow_transaction *tx, const struct ow_operation *operation,
                                  struct ow_error *err)
{
    const struct ow_facts *facts = &operation->facts;
    const char *from = ow_facts_formerly(facts);
    bool is_applied = ow_facts_action(facts) && has_just_applied_step(operation);
    /* One that is retried must hold the old slug anew. */
    if (!is_applied && !(from && ow_facts_open(facts) && !ow_was_published(facts)))
        return OW_OK;
    const struct ow_subject subject =
        subject_of(&operation->identity, from ? from : operation->identity.subject);
    json_t *memory = NULL;
    if (ow_store_subject(tx->store, &subject, &memory, err) != OW_OK)
        return err->code;
    enum ow_code code = from ? remember_renaming(tx, operation, memory, is_applied, err)
                             : retire(tx, operation, subject.name, memory, err);
    json_decref(memory);
    return code;
}
