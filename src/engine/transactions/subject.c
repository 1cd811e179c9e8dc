#include "engine/transactions/subject.h"

#include "base/json.h"
#include "core/action.h"
#include "core/hold.h"
#include "core/watch.h"
#include "engine/transactions/subject_memory.h"
#include "report/report.h"

enum { PREVIOUS_VERSIONS_MAX = 4, UNPUBLISHED_MAX = 100 };

/* What the other operations mean for one. */
struct rivalry {
    const struct ow_operation *operation;
    const struct ow_intent *intent;
    enum ow_hold strongest;
    struct ow_operation *holder;
    bool is_in_doubt;
};

static enum ow_code weigh_hold(struct ow_transaction *tx, struct ow_operation **other,
                               void *context, struct ow_error *err)
{
    (void)err;
    struct rivalry *rivalry = context;
    enum ow_hold hold = (*other)->serial == rivalry->operation->serial
                            ? OW_HOLD_NONE
                            : ow_hold_by(rivalry->operation, *other, rivalry->intent, tx->now);
    if (hold > rivalry->strongest) {
        ow_operation_free(rivalry->holder);
        rivalry->strongest = hold;
        rivalry->holder = *other;
        *other = NULL;
    }
    return OW_OK;
}

enum ow_code ow_subject_admit(struct ow_transaction *tx, const struct ow_operation *operation,
                              const struct ow_intent *intent, struct ow_error *err)
{
    struct rivalry rivalry = {.operation = operation, .intent = intent};
    struct ow_selection selections[OW_HOLDER_SELECTIONS_MAX];
    size_t count = ow_possible_holders(operation, intent, tx->now, selections);
    enum ow_code code = OW_OK;
    for (size_t i = 0; code == OW_OK && i < count; i++)
        code = ow_operations_visit(tx, &selections[i], weigh_hold, &rivalry, err);
    if (code == OW_OK && rivalry.holder) {
        ow_name_holder(tx, operation->identity.caller, rivalry.holder);
        code = ow_fail_held(err, rivalry.strongest, operation->identity.caller, rivalry.holder);
    }
    ow_operation_free(rivalry.holder);
    return code == OW_OK ? ow_subject_check_names(tx->store, operation, intent, err) : code;
}

static enum ow_code append_entry(struct ow_transaction *tx, struct ow_operation **other,
                                 void *entry, struct ow_error *err)
{
    ow_operation_append(*other, entry);
    return ow_store_append(tx->store, *other, err);
}

enum ow_code ow_subject_supersede(struct ow_transaction *tx, const struct ow_operation *operation,
                                  const struct ow_intent *intent, struct ow_error *err)
{
    struct ow_selection earlier;
    struct ow_entry end = {.kind = OW_ENTRY_ENDED,
                           .at = tx->now,
                           .state = OW_STATE_SUPERSEDED,
                           .detail = "a newer version took its place"};
    return ow_superseded(operation, intent, tx->now, &earlier)
               ? ow_operations_visit(tx, &earlier, append_entry, &end, err)
               : OW_OK;
}

enum ow_code ow_subject_allows_retry(struct ow_transaction *tx,
                                     const struct ow_operation *operation,
                                     const struct ow_intent *intent, struct ow_error *err)
{
    struct ow_selection newer;
    bool found = false;
    if ((ow_overtaking(operation, intent, &newer) &&
         ow_operations_exist(tx->store, newer, &found, err) != OW_OK) ||
        (!found && ow_racing(operation, intent, &newer) &&
         ow_operations_exist(tx->store, newer, &found, err) != OW_OK))
        return err->code;
    return found ? ow_fail(err, OW_WRONG_STATE,
                           "cannot retry %s: a newer operation has taken over its subject",
                           operation->identity.id)
                 : OW_OK;
}

static enum ow_code weigh_doubt(struct ow_transaction *tx, struct ow_operation **other,
                                void *context, struct ow_error *err)
{
    (void)tx, (void)err;
    struct rivalry *rivalry = context;
    rivalry->is_in_doubt |= (*other)->serial != rivalry->operation->serial &&
                            ow_leaves_subject_in_doubt(*other, rivalry->intent);
    return OW_OK;
}

static enum ow_code is_left_behind(struct ow_store *store, const struct ow_operation *renaming,
                                   const char *from, bool *out, struct ow_error *err)
{
    struct ow_selection later = ow_on_subject(&renaming->identity, OW_MARK_SENT);
    const struct ow_subject old = {later.destination, later.intent, from};
    json_t *memory = NULL;
    later.subject = from;
    later.after_serial = renaming->serial;
    if (ow_operations_exist(store, later, out, err) != OW_OK ||
        ow_store_subject(store, &old, &memory, err) != OW_OK)
        return err->code;
    const json_t *renamed = json_object_get(memory, "renamed");
    *out |= renamed && !(ow_same(ow_json_text(renamed, "id"), renaming->identity.id) &&
                         ow_same(ow_json_text(renamed, "caller"), renaming->identity.caller));
    json_decref(memory);
    return OW_OK;
}

enum ow_code ow_subject_survey(struct ow_transaction *tx, const struct ow_operation *operation,
                               const struct ow_intent *intent, const struct ow_step *step,
                               struct ow_surroundings *around, struct ow_error *err)
{
    struct ow_selection newer;
    if (ow_overtaking(operation, intent, &newer) &&
        ow_operations_exist(tx->store, newer, &around->overtaken, err) != OW_OK)
        return err->code;
    /* A renaming that is retried must not bring back an older text, or move a post twice. */
    const char *from = ow_facts_formerly(&operation->facts);
    if (from && !around->overtaken && operation->serial != 0 &&
        is_left_behind(tx->store, operation, from, &around->overtaken, err) != OW_OK)
        return err->code;
    const char *item = ow_item_id(&operation->facts, step->item);
    if (item)
        return ow_item_recall(tx->store, &operation->identity, item, &around->created, err);
    if (!step->creates || !*operation->identity.subject)
        return OW_OK;

    struct ow_selection unsettled = ow_on_subject(&operation->identity, OW_MARK_UNSETTLED);
    struct rivalry rivalry = {.operation = operation, .intent = intent};
    enum ow_code code = ow_operations_visit(tx, &unsettled, weigh_doubt, &rivalry, err);
    around->subject_busy = rivalry.is_in_doubt;
    return code == OW_OK
               ? ow_subject_created(tx->store, operation, step->name, &around->created, err)
               : code;
}

enum ow_code ow_subject_survey_for_watch(struct ow_transaction *tx,
                                         const struct ow_operation *operation,
                                         const struct ow_intent *intent,
                                         struct ow_surroundings *around, struct ow_error *err)
{
    struct ow_selection others;
    if (!ow_replacing(operation, intent, &others) || !operation->facts.passed_at)
        return OW_OK;
    others.marks = OW_MARK_TOUCHED;
    if (operation->facts.complete)
        return ow_operations_exist(tx->store, others, &around->overtaken, err);

    others = ow_on_subject(&operation->identity, OW_MARK_SENT);
    others.before_serial = operation->serial;
    /* A complete one has taken over the watch of all before it. */
    for (bool is_enough = false; !is_enough;) {
        struct ow_operation *older = NULL;
        if (ow_store_newest(tx->store, others, &older, err) != OW_OK)
            return err->code;
        int64_t until_at = older ? ow_watch_needed_until(&older->facts) : 0;
        if (until_at > ow_later(around->watch_until_at, tx->now))
            around->watch_until_at = until_at;
        is_enough = !older || older->facts.complete;
        others.before_serial = older ? older->serial : 0;
        ow_operation_free(older);
    }
    return OW_OK;
}

enum ow_code ow_subject_reset(struct ow_transaction *tx, const struct ow_subject *subject,
                              json_t *memory, const struct ow_entry *release, struct ow_error *err)
{
    const struct ow_selection closed = {.destination = subject->destination,
                                        .intent = subject->intent,
                                        .subject = subject->name,
                                        .marks = OW_MARK_RELEASABLE};
    struct ow_entry entry = *release;
    if (ow_operations_visit(tx, &closed, append_entry, &entry, err) != OW_OK)
        return err->code;
    return ow_store_set_subject(tx->store, subject, memory, err);
}

enum ow_code ow_subject_correct(struct ow_transaction *tx, const struct ow_operation *operation,
                                const json_t *mistake, struct ow_error *err)
{
    /* Those that failed on the mistake take the subject afresh if they are retried. */
    struct ow_selection failed = ow_on_subject(&operation->identity, OW_MARK_RELEASABLE);
    failed.states = 1U << OW_STATE_FAILED;
    failed.after_serial = operation->serial;
    struct ow_entry release = {.kind = OW_ENTRY_RELEASED,
                               .at = tx->now,
                               .by = operation->evidence[operation->facts.length - 1].by,
                               .detail = "an earlier result on its subject was corrected"};
    if (*failed.subject && ow_operations_visit(tx, &failed, append_entry, &release, err) != OW_OK)
        return err->code;
    return ow_subject_replace_result(tx->store, operation, ow_step_to_correct(&operation->facts),
                                     mistake, err);
}

enum ow_code ow_subject_newest_published(struct ow_store *store, struct ow_selection selection,
                                         struct ow_operation **out, struct ow_error *err)
{
    struct ow_serials serials = {0};
    selection.marks = OW_MARK_OCCUPIES | OW_MARK_TOUCHED;
    selection.limit = UNPUBLISHED_MAX;
    *out = NULL;
    enum ow_code code =
        *selection.subject ? ow_store_select(store, &selection, &serials, err) : OW_OK;
    for (size_t i = 0; code == OW_OK && !*out && i < serials.count; i++) {
        code = ow_store_load(store, serials.values[i], out, err);
        if (*out && !ow_was_published(&(*out)->facts)) {
            ow_operation_free(*out);
            *out = NULL;
        }
    }
    free(serials.values);
    return code;
}

enum ow_code ow_subject_replacement(struct ow_store *store, const struct ow_operation *operation,
                                    const struct ow_intent *intent, struct ow_operation **out,
                                    struct ow_error *err)
{
    struct ow_selection newer;
    *out = NULL;
    return ow_replacing(operation, intent, &newer)
               ? ow_subject_newest_published(store, newer, out, err)
               : OW_OK;
}

enum ow_code ow_subject_baseline(struct ow_store *store, const struct ow_operation *operation,
                                 const char *caller, struct ow_operation **out,
                                 struct ow_error *err)
{
    struct ow_selection others = ow_on_subject(&operation->identity, 0);
    others.caller = caller;
    if (ow_facts_formerly(&operation->facts))
        others.subject = ow_facts_formerly(&operation->facts);
    if (!ow_facts_open(&operation->facts) || ow_was_published(&operation->facts))
        others.before_serial = operation->serial;
    return ow_subject_newest_published(store, others, out, err);
}

struct history {
    json_t *contents;
    bool is_enough;
};

static enum ow_code add_content(struct ow_transaction *tx, struct ow_operation **other,
                                void *context, struct ow_error *err)
{
    struct history *history = context;
    json_t *content = NULL;
    if (history->is_enough)
        return OW_OK;
    /* A complete version was checked to have replaced all before it. */
    history->is_enough = (*other)->facts.complete;
    if (ow_store_content(tx->store, (*other)->serial, &content, err) != OW_OK)
        return err->code;
    if (json_is_object(content))
        json_array_append(history->contents, content);
    json_decref(content);
    return OW_OK;
}

enum ow_code ow_subject_previous(struct ow_transaction *tx, const struct ow_operation *operation,
                                 json_t **out, struct ow_error *err)
{
    struct ow_selection earlier = ow_on_subject(&operation->identity, OW_MARK_TOUCHED);
    earlier.before_serial = operation->serial;
    earlier.limit = PREVIOUS_VERSIONS_MAX;
    struct history history = {.contents = *out = json_array()};
    return *earlier.subject ? ow_operations_visit(tx, &earlier, add_content, &history, err) : OW_OK;
}
