#include "ledger.h"

#include "base/json.h"
#include "base/json_write.h"
#include "base/words.h"
#include "engine/transactions/restoration.h"

static struct world *current;
static int64_t current_worker;
static size_t writes; /* Of this transaction. */

/* NOLINTBEGIN(readability-identifier-naming): the linker's --wrap chooses these names. */
void __wrap_ow_operation_free(struct ow_operation *operation);
void __real_ow_operation_free(struct ow_operation *operation);
/* NOLINTEND(readability-identifier-naming) */

/* Loading lends the ledger's own operation: a copy would cost more than all else in a history. */
void __wrap_ow_operation_free(struct ow_operation *operation)
{
    if (operation && operation->serial == 0)
        __real_ow_operation_free(operation);
}

void ledger_open(struct world *world)
{
    current = world;
}

void ledger_close(struct world *world)
{
    for (size_t i = 0; i < world->store.deed_count; i++)
        __real_ow_operation_free(world->store.deeds[i].operation);
    for (size_t i = 0; i < SUBJECTS; i++)
        json_decref(world->store.memories[i]);
}

static void trace_entry(const struct ow_operation *operation, size_t index)
{
    json_t *entry = ow_entry_to_json(&operation->evidence[index], index + 1);
    static const char *const left_out[] = {"seq", "at", "kind", "contract", "until", "steps"};
    json_t *fields = json_copy(entry);
    for (size_t i = 0; i < OW_COUNT(left_out); i++)
        json_object_del(fields, left_out[i]);
    struct ow_text text = {0};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (fields, name, value) {
        ow_text_printf(&text, " %s=", name);
        ow_text_add_spelled(&text, value);
    }
    note(current, "  %s: %s%s", operation->identity.id, ow_json_text(entry, "kind"),
         ow_text_string(&text));
    ow_text_free(&text);
    json_decref(fields);
    json_decref(entry);
}

enum ow_code ow_store_append(struct ow_store *store, struct ow_operation *operation,
                             struct ow_error *err)
{
    (void)err;
    for (size_t i = operation->stored_length; current->is_traced && i < operation->facts.length;
         i++)
        trace_entry(operation, i);
    operation->stored_length = operation->facts.length;
    writes++;
    struct ow_standing *standing = &store->deeds[operation->serial - 1].stored;
    *standing = ow_operation_standing(operation);
    current->tally->states[standing->state]++;
    return OW_OK;
}

enum ow_code ow_store_insert(struct ow_store *store, struct ow_operation *operation,
                             const json_t *content, struct ow_error *err)
{
    (void)content;
    store->deeds[store->deed_count++].operation = operation;
    operation->serial = (int64_t)store->deed_count;
    current->tally->operations++;
    return ow_store_append(store, operation, err);
}

struct ow_transaction ledger_begin(struct world *world, const struct worker *worker)
{
    static const char *const everything[] = {"*", NULL};
    static struct ow_slots slots[2];
    slots[0].free = slots[1].free = 1;
    for (size_t i = 0; i < CALLERS; i++)
        world->callers[i] =
            (struct ow_caller){.name = caller_names[i], .may = everything + world->is_forbidden[i]};
    current_worker = worker->id;
    writes = 0;
    struct ow_transaction tx = {.store = &world->store,
                                .now = world->now,
                                .clock = world->clock,
                                .config = &worker->plan->config,
                                .console_url = "",
                                .slots = slots};
    ow_ledger_age_read(tx.store, tx.now, &tx.age, &(struct ow_error){0});
    return tx;
}

bool ledger_end(struct world *world, struct ow_transaction *tx, enum ow_code code,
                const struct ow_error *err)
{
    if (code != OW_OK)
        note(world, "  %s", err->message);
    require(world, code == OW_OK || writes == 0, NULL,
            "a request that is refused has written nothing");
    for (size_t i = 0; i < world->store.deed_count; i++)
        ledger_roll_back(&world->store.deeds[i]);
    json_decref(tx->document);
    json_decref(tx->concerns);
    return code == OW_OK;
}

void ledger_show(struct world *world)
{
    for (size_t i = 0; i < world->store.deed_count; i++)
        world->store.deeds[i].standing = world->store.deeds[i].stored;
}

struct deed *deed_of(struct world *world, const struct ow_operation *operation)
{
    return operation && operation->serial ? &world->store.deeds[operation->serial - 1] : NULL;
}

void ledger_replace(struct world *world, struct deed *deed, struct ow_operation *operation)
{
    __real_ow_operation_free(deed->operation);
    deed->operation = operation;
    ledger_commit(world, deed);
}

void ledger_commit(struct world *world, struct deed *deed)
{
    ow_store_append(&world->store, deed->operation, &(struct ow_error){0});
    ledger_show(world);
}

void ledger_roll_back(struct deed *deed)
{
    if (deed->operation->facts.length > deed->operation->stored_length)
        ow_operation_rewind(deed->operation, deed->operation->stored_length);
}

static bool is_selected(const struct deed *deed, const struct ow_selection *selection)
{
    const struct ow_operation *operation = deed->operation;
    const struct ow_standing *standing = &deed->stored;
    if ((standing->marks & OW_MARK_AWAITED) &&
        operation->facts.listener == selection->unless_awaited_in)
        return false;
    return (standing->marks & selection->marks) == selection->marks &&
           (!selection->states || (selection->states >> standing->state & 1U)) &&
           operation->serial > selection->after_serial &&
           (!selection->before_serial || operation->serial < selection->before_serial) &&
           ((standing->marks & OW_MARK_UNSETTLED) ||
            standing->closed_at >= selection->open_since_at) &&
           (!selection->caller || ow_same(selection->caller, operation->identity.caller)) &&
           (!selection->subject || ow_same(selection->subject, operation->identity.subject)) &&
           (!selection->version || ow_same(selection->version, operation->identity.version));
}

enum ow_code ow_store_select(struct ow_store *store, const struct ow_selection *selection,
                             struct ow_serials *out, struct ow_error *err)
{
    (void)err;
    *out = (struct ow_serials){0};
    size_t limit = selection->limit ? selection->limit : DEEDS_MAX;
    for (size_t serial = store->deed_count; serial > 0 && out->count < limit; serial--) {
        if (is_selected(&store->deeds[serial - 1], selection)) {
            out->values = ow_grow(out->values, out->count, sizeof *out->values);
            out->values[out->count++] = (int64_t)serial;
        }
    }
    return OW_OK;
}

enum ow_code ow_store_load(struct ow_store *store, int64_t serial, struct ow_operation **out,
                           struct ow_error *err)
{
    (void)err;
    *out = (size_t)serial <= store->deed_count ? store->deeds[serial - 1].operation : NULL;
    if (*out)
        (*out)->lease_end_at = 0; /* Safety must not rest on a lease, so none is honoured. */
    return OW_OK;
}

enum ow_code ow_store_oldest(struct ow_store *store, struct ow_operation **out,
                             struct ow_error *err)
{
    return ow_store_load(store, 1, out, err);
}

enum ow_code ow_store_content(struct ow_store *store, int64_t serial, json_t **out,
                              struct ow_error *err)
{
    (void)store;
    (void)serial;
    (void)err;
    *out = json_object();
    return OW_OK;
}

enum ow_code ow_store_refresh(struct ow_store *store, int64_t serial,
                              struct ow_operation **operation, struct ow_error *err)
{
    return ow_store_load(store, serial, operation, err);
}

enum ow_code ow_store_newest(struct ow_store *store, struct ow_selection selection,
                             struct ow_operation **out, struct ow_error *err)
{
    size_t serial = store->deed_count;
    while (serial > 0 && !is_selected(&store->deeds[serial - 1], &selection))
        serial--;
    *out = NULL;
    return serial > 0 ? ow_store_load(store, (int64_t)serial, out, err) : OW_OK;
}

enum ow_code ow_store_find(struct ow_store *store, const char *caller, const char *id,
                           struct ow_operation **out, struct ow_error *err)
{
    *out = NULL;
    for (size_t i = 0; i < store->deed_count; i++)
        if (ow_same(name_of(&store->deeds[i]), id) &&
            ow_same(store->deeds[i].operation->identity.caller, caller))
            return ow_store_load(store, (int64_t)i + 1, out, err);
    return OW_OK;
}

enum ow_code ow_store_namesakes(struct ow_store *store, const struct ow_identity *identity,
                                bool wants_all, struct ow_namesakes *out, struct ow_error *err)
{
    (void)wants_all;
    struct ow_operation *own = NULL;
    enum ow_code code = ow_store_find(store, identity->caller, identity->id, &own, err);
    *out = (struct ow_namesakes){.own = own ? own->serial : 0};
    return code;
}

enum ow_code ow_store_answer(struct ow_store *store, int64_t serial, size_t *attempt,
                             struct ow_text *answer, struct ow_error *err)
{
    (void)err;
    *attempt = store->deeds[serial - 1].answered;
    if (*attempt)
        ow_text_add(answer, "an answer");
    return OW_OK;
}

enum ow_code ow_store_set_answer(struct ow_store *store, const struct ow_operation *operation,
                                 const struct ow_text *answer, struct ow_error *err)
{
    (void)answer, (void)err;
    store->deeds[operation->serial - 1].answered = operation->facts.attempt_count;
    writes++;
    return OW_OK;
}

int64_t ow_store_worker(const struct ow_store *store)
{
    (void)store;
    return current_worker;
}

bool ow_store_worker_lives(struct ow_store *store, int64_t worker)
{
    (void)store;
    for (size_t i = 0; i < WORKERS; i++)
        if (current->workers[i].id == worker)
            return true;
    return false;
}

bool ow_store_sees_deaths(const struct ow_store *store)
{
    (void)store;
    return current->sees_deaths;
}

size_t scope_of(const struct wish *wish)
{
    return wish->subject ? wish->subject : SUBJECTS + wish->version;
}

enum ow_code ow_store_denials_of(struct ow_store *store, const struct ow_denial *like, json_t **out,
                                 struct ow_error *err)
{
    (void)err;
    *out = json_array();
    for (const struct ow_denial *it = store->denials; it < store->denials + store->denial_count;
         it++)
        if (ow_same(it->scope, like->scope))
            json_array_append_new(*out, json_pack("{ss ss sI}", "step", it->step, "route",
                                                  it->route, "position", (json_int_t)it->position));
    return OW_OK;
}

/* The store keeps no copies, so it needs the same word from a list that lasts. */
static const char *lasting(const char *word)
{
    const char *const *const lists[] = {subject_names, version_names, step_names, route_names,
                                        new_route_names};
    for (size_t i = 0; i < OW_COUNT(lists); i++)
        if (ow_word_index(lists[i], word) >= 0)
            return lists[i][ow_word_index(lists[i], word)];
    abort();
}

enum ow_code ow_store_set_denial(struct ow_store *store, const struct ow_denial *denial,
                                 bool stands, struct ow_error *err)
{
    (void)err;
    struct ow_denial *it = store->denials;
    struct ow_denial *end = store->denials + store->denial_count;
    while (it < end && !(ow_same(it->scope, denial->scope) && ow_same(it->step, denial->step) &&
                         ow_same(it->route, denial->route)))
        it++;
    if (stands != (it < end))
        writes++;
    if (stands && it == end)
        store->denials[store->denial_count++] = (struct ow_denial){.step = lasting(denial->step),
                                                                   .route = lasting(denial->route),
                                                                   .scope = lasting(denial->scope),
                                                                   .position = denial->position};
    else if (!stands && it < end)
        *it = store->denials[--store->denial_count];
    return OW_OK;
}

enum ow_code ow_store_restoration(struct ow_store *store, struct ow_restoration *out,
                                  struct ow_error *err)
{
    (void)err;
    *out = store->restoration;
    return OW_OK;
}

enum ow_code ow_store_set_restoration(struct ow_store *store, struct ow_restoration restoration,
                                      struct ow_error *err)
{
    (void)err;
    store->restoration = restoration;
    writes++;
    return OW_OK;
}

/* It is forgotten. It only ever delays, and would hide the loss of an operation's own waits. */
static bool is_pace(const struct ow_subject *subject)
{
    return !*subject->destination;
}

enum ow_code ow_store_subject(struct ow_store *store, const struct ow_subject *subject,
                              json_t **out, struct ow_error *err)
{
    (void)err;
    json_t *memory =
        is_pace(subject) ? NULL : store->memories[ow_word_index(subject_names, subject->name)];
    *out = memory ? json_incref(memory) : json_object();
    return OW_OK;
}

enum ow_code ow_store_set_subject(struct ow_store *store, const struct ow_subject *subject,
                                  const json_t *memory, struct ow_error *err)
{
    (void)err;
    if (is_pace(subject))
        return OW_OK;
    json_t **kept = &store->memories[ow_word_index(subject_names, subject->name)];
    json_incref((json_t *)memory);
    json_decref(*kept);
    *kept = (json_t *)memory;
    writes++;
    return OW_OK;
}
