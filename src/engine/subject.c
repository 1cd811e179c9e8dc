#include "engine/subject.h"

#include "base/text.h"
#include "core/hold.h"
#include "engine/subject_memory.h"

enum { PREVIOUS_VERSIONS_MAX = 4, UNPUBLISHED_MAX = 100 };

#define STATE_BIT(state) (1U << (state))

/* May take `*other`, and leave NULL. */
typedef enum ow_code visitor(struct ow_store *store, struct ow_operation **other, void *context,
                             struct ow_error *err);

static enum ow_code visit(struct ow_store *store, const struct ow_selection *selection,
                          visitor *each, void *context, struct ow_error *err)
{
    struct ow_serials serials = {0};
    enum ow_code code = ow_store_select(store, selection, &serials, err);
    for (size_t i = 0; code == OW_OK && i < serials.count; i++) {
        struct ow_operation *other = NULL;
        code = ow_store_load(store, serials.values[i], &other, err);
        if (code == OW_OK && other)
            code = each(store, &other, context, err);
        ow_operation_free(other);
    }
    free(serials.values);
    return code;
}

/* Whether the selection has an operation besides this one. */
static enum ow_code has_other(struct ow_store *store, const struct ow_operation *operation,
                              struct ow_selection selection, bool *found, struct ow_error *err)
{
    struct ow_serials serials = {0};
    selection.limit = 2;
    enum ow_code code = ow_store_select(store, &selection, &serials, err);
    *found = serials.count == 2 || (serials.count == 1 && serials.values[0] != operation->serial);
    free(serials.values);
    return code;
}

struct ow_selection ow_subject_selection(const struct ow_identity *identity, unsigned marks)
{
    return (struct ow_selection){.destination = identity->destination,
                                 .intent = identity->intent,
                                 .subject = identity->subject,
                                 .marks = marks};
}

struct admission {
    const struct ow_operation *operation;
    const struct ow_intent *intent;
    int64_t now;
    enum ow_hold strongest;
    struct ow_operation *holder;
};

static enum ow_code weigh_hold(struct ow_store *store, struct ow_operation **other, void *context,
                               struct ow_error *err)
{
    (void)store;
    (void)err;
    struct admission *admission = context;
    if ((*other)->serial == admission->operation->serial)
        return OW_OK;
    enum ow_hold hold = ow_hold_by(admission->operation, *other, admission->intent, admission->now);
    if (hold > admission->strongest) {
        ow_operation_free(admission->holder);
        admission->strongest = hold;
        admission->holder = *other;
        *other = NULL;
    }
    return OW_OK;
}

enum ow_code ow_subject_admit(struct ow_store *store, const struct ow_operation *operation,
                              const struct ow_intent *intent, json_t **members,
                              struct ow_error *err)
{
    struct admission admission = {.operation = operation, .intent = intent, .now = ow_now()};
    struct ow_selection unsettled = ow_subject_selection(&operation->identity, OW_MARK_UNSETTLED);
    struct ow_selection occupying = ow_subject_selection(&operation->identity, OW_MARK_OCCUPIES);
    struct ow_selection identical = ow_subject_selection(&operation->identity, 0);
    identical.version = operation->identity.version;
    identical.open_since_at = ow_later(admission.now - intent->hold_window_ms, 1);

    enum ow_code code = OW_OK;
    if (*operation->identity.subject)
        code = visit(store, &unsettled, weigh_hold, &admission, err);
    if (code == OW_OK && intent->per_subject == OW_PER_SUBJECT_ONCE)
        code = visit(store, &occupying, weigh_hold, &admission, err);
    if (code == OW_OK && intent->holds_repeats)
        code = visit(store, &identical, weigh_hold, &admission, err);
    if (code == OW_OK && admission.holder) {
        const char *caller = operation->identity.caller;
        char *name = ow_name_for(caller, admission.holder);
        *members = json_pack("{ss}", "held_by", name);
        free(name);
        code = ow_fail_held(err, admission.strongest, caller, admission.holder);
    }
    ow_operation_free(admission.holder);
    return code == OW_OK ? ow_subject_check_names(store, operation, intent, err) : code;
}

static enum ow_code append_entry(struct ow_store *store, struct ow_operation **other, void *entry,
                                 struct ow_error *err)
{
    ow_operation_append(*other, entry);
    return ow_store_append(store, *other, err);
}

enum ow_code ow_subject_supersede(struct ow_store *store, const struct ow_operation *operation,
                                  const struct ow_intent *intent, struct ow_error *err)
{
    if (intent->per_subject != OW_PER_SUBJECT_LATEST ||
        ow_approval_is_missing(&operation->facts, intent, ow_now()))
        return OW_OK;
    struct ow_selection earlier =
        ow_subject_selection(&operation->identity, OW_MARK_OPEN | OW_MARK_UNSETTLED);
    earlier.before_serial = operation->serial;
    struct ow_entry end = {.kind = OW_ENTRY_ENDED,
                           .at = ow_now(),
                           .state = OW_STATE_SUPERSEDED,
                           .detail = "a newer version took its place"};
    return visit(store, &earlier, append_entry, &end, err);
}

static enum ow_code is_overtaken(struct ow_store *store, const struct ow_operation *operation,
                                 const struct ow_intent *intent, bool *overtaken,
                                 struct ow_error *err)
{
    struct ow_selection newer = ow_subject_selection(&operation->identity, OW_MARK_SENT);
    newer.after_serial = operation->serial;
    *overtaken = false;
    if (intent->per_subject == OW_PER_SUBJECT_MANY || operation->serial == 0)
        return OW_OK;
    return has_other(store, operation, newer, overtaken, err);
}

enum ow_code ow_subject_allows_retry(struct ow_store *store, const struct ow_operation *operation,
                                     const struct ow_intent *intent, struct ow_error *err)
{
    /* A newer version that is about to be sent counts too, or the two would race. */
    struct ow_selection queued =
        ow_subject_selection(&operation->identity, OW_MARK_OPEN | OW_MARK_UNSETTLED);
    queued.after_serial = operation->serial;
    queued.states = STATE_BIT(OW_STATE_QUEUED);
    bool overtaken = false;
    enum ow_code code = is_overtaken(store, operation, intent, &overtaken, err);
    if (code == OW_OK && !overtaken && intent->per_subject == OW_PER_SUBJECT_LATEST)
        code = has_other(store, operation, queued, &overtaken, err);
    if (code == OW_OK && overtaken)
        return ow_fail(err, OW_WRONG_STATE,
                       "cannot retry %s: a newer operation has taken over its subject",
                       operation->identity.id);
    return code;
}

struct survey {
    const struct ow_operation *operation;
    const struct ow_intent *intent;
    struct ow_surroundings *around;
};

static enum ow_code weigh_doubt(struct ow_store *store, struct ow_operation **other, void *context,
                                struct ow_error *err)
{
    (void)store;
    (void)err;
    const struct survey *survey = context;
    if ((*other)->serial != survey->operation->serial &&
        ow_leaves_subject_in_doubt(*other, survey->intent))
        survey->around->subject_busy = true;
    return OW_OK;
}

enum ow_code ow_subject_survey(struct ow_store *store, const struct ow_operation *operation,
                               const struct ow_intent *intent, const struct ow_step *step,
                               struct ow_surroundings *around, struct ow_error *err)
{
    if (is_overtaken(store, operation, intent, &around->overtaken, err) != OW_OK)
        return err->code;
    const char *item = ow_item_id(&operation->facts, step->item);
    if (item)
        return ow_item_recall(store, &operation->identity, item, &around->created, err);
    if (!step->creates || !*operation->identity.subject)
        return OW_OK;

    if (ow_subject_created(store, operation, step->name, &around->created, err) != OW_OK)
        return err->code;
    struct ow_selection unsettled = ow_subject_selection(&operation->identity, OW_MARK_UNSETTLED);
    struct survey survey = {operation, intent, around};
    bool has_company = false;
    if (has_other(store, operation, unsettled, &has_company, err) != OW_OK)
        return err->code;
    return has_company ? visit(store, &unsettled, weigh_doubt, &survey, err) : OW_OK;
}

enum ow_code ow_subject_reset(struct ow_store *store, const struct ow_subject *subject,
                              json_t *memory, const struct ow_entry *release, struct ow_error *err)
{
    const struct ow_selection closed = {.destination = subject->destination,
                                        .intent = subject->intent,
                                        .subject = subject->name,
                                        .marks = OW_MARK_RELEASABLE};
    struct ow_entry entry = *release;
    if (visit(store, &closed, append_entry, &entry, err) != OW_OK)
        return err->code;
    return ow_store_set_subject(store, subject, memory, err);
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
        if (*out && !(*out)->facts.complete &&
            ow_facts_reached(&(*out)->facts) < OW_REACHED_DELIVERY_STARTED) {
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
    struct ow_selection newer = ow_subject_selection(&operation->identity, 0);
    newer.after_serial = operation->serial;
    *out = NULL;
    return intent->per_subject == OW_PER_SUBJECT_LATEST
               ? ow_subject_newest_published(store, newer, out, err)
               : OW_OK;
}

struct history {
    json_t *contents;
    bool is_enough;
};

static enum ow_code add_content(struct ow_store *store, struct ow_operation **other, void *context,
                                struct ow_error *err)
{
    struct history *history = context;
    json_t *content = NULL;
    if (history->is_enough)
        return OW_OK;
    /* A complete version was checked to have replaced all before it. */
    history->is_enough = (*other)->facts.complete;
    if (ow_store_content(store, (*other)->serial, &content, err) != OW_OK)
        return err->code;
    if (json_is_object(content))
        json_array_append(history->contents, content);
    json_decref(content);
    return OW_OK;
}

enum ow_code ow_subject_previous(struct ow_store *store, const struct ow_operation *operation,
                                 json_t **out, struct ow_error *err)
{
    struct ow_selection earlier = ow_subject_selection(&operation->identity, OW_MARK_TOUCHED);
    earlier.before_serial = operation->serial;
    earlier.limit = PREVIOUS_VERSIONS_MAX;
    struct history history = {.contents = *out = json_array()};
    return *earlier.subject ? visit(store, &earlier, add_content, &history, err) : OW_OK;
}
