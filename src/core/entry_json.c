/* The stored form of an entry, which is part of the ledger's format. */
#include "base/clock.h"
#include "base/json.h"
#include "base/json_write.h"
#include "base/words.h"
#include "core/entry.h"

static const char *const kind_names[] = {
    [OW_ENTRY_ACCEPTED] = "accepted",
    [OW_ENTRY_ATTEMPT] = "attempt",
    [OW_ENTRY_VERDICT] = "verdict",
    [OW_ENTRY_LOOKUP] = "lookup",
    [OW_ENTRY_SKIPPED] = "skipped",
    [OW_ENTRY_CHECKS] = "checks",
    [OW_ENTRY_PAUSED] = "paused",
    [OW_ENTRY_RESUMED] = "resumed",
    [OW_ENTRY_APPROVED] = "approved",
    [OW_ENTRY_RESOLVED] = "resolved",
    [OW_ENTRY_RETRIED] = "retried",
    [OW_ENTRY_RELEASED] = "released",
    [OW_ENTRY_COMPLETED] = "completed",
    [OW_ENTRY_UNWATCHED] = "unwatched",
    [OW_ENTRY_ENDED] = "ended",
    [OW_ENTRY_ACKNOWLEDGED] = "acknowledged",
    [OW_ENTRY_AWAITED] = "awaited",
    [OW_ENTRY_UNHEARD] = "unheard",
    [OW_ENTRY_HEARD] = "heard",
    [OW_ENTRY_SHOWN] = "shown",
    [OW_ENTRY_SET_APART] = "set_apart",
    [OW_ENTRY_RESTORED] = "restored",
    [OW_ENTRY_POLLED] = "polled",
    [OW_ENTRY_DEFERRED] = "deferred",
    [OW_ENTRY_CORRECTED] = "corrected",
    [OW_ENTRY_PRUNED] = "pruned",
    NULL,
};

const char *const ow_pause_names[] = {
    [OW_PAUSE_NONE] = "none",
    [OW_PAUSE_APPROVAL] = "approval",
    [OW_PAUSE_DOUBT] = "doubt",
    [OW_PAUSE_LOOKUP_DENIED] = "lookup_denied",
    [OW_PAUSE_REJECTION_UNCHECKED] = "rejection_unchecked",
    [OW_PAUSE_STEP_REJECTED] = "step_rejected",
    [OW_PAUSE_ATTEMPTS_USED] = "attempts_used",
    [OW_PAUSE_SUBJECT_BUSY] = "subject_busy",
    [OW_PAUSE_PLAN_CHANGED] = "plan_changed",
    [OW_PAUSE_CHECKS_FAIL] = "checks_fail",
    [OW_PAUSE_FIRST_LOOKUP_FAILED] = "first_lookup_failed",
    [OW_PAUSE_JOB_FAILED] = "job_failed",
    [OW_PAUSE_JOB_UNFINISHED] = "job_unfinished",
    [OW_PAUSE_CLIENT] = "client",
    NULL,
};

static const char *values_key(enum ow_entry_kind kind)
{
    if (kind == OW_ENTRY_ACCEPTED)
        return "distinct_from";
    if (kind == OW_ENTRY_PRUNED)
        return "kept";
    return kind == OW_ENTRY_LOOKUP ? "matches" : "checks";
}

static void add_name(struct ow_text *text, const char *name)
{
    ow_text_add_bytes(text, ",\"", 2);
    ow_text_add(text, name);
    ow_text_add_bytes(text, "\":", 2);
}

static void add_text(struct ow_text *text, const char *name, const char *value)
{
    if (!value)
        return;
    add_name(text, name);
    ow_text_add_json_string(text, value);
}

static void add_number(struct ow_text *text, const char *name, int64_t number)
{
    if (number == 0)
        return;
    add_name(text, name);
    ow_text_add_integer(text, number);
}

static void add_value(struct ow_text *text, const char *name, const json_t *value)
{
    if (!value)
        return;
    add_name(text, name);
    ow_text_add_json(text, value);
}

static void add_contract(struct ow_text *text, const struct ow_contract *contract)
{
    ow_text_add(text, "{\"kind\":");
    ow_text_add_json_string(text, ow_contract_names[contract->kind]);
    add_text(text, "scope", contract->scope);
    add_number(text, "lifetime_ms", contract->lifetime_ms);
    ow_text_add(text, "}");
}

/* With no tree between, which would cost a seventh of the ledger's thread. */
void ow_text_add_entry_json(struct ow_text *text, const struct ow_entry *entry, size_t seq)
{
    enum ow_entry_kind kind = entry->kind;
    ow_text_add(text, "{\"seq\":");
    ow_text_add_integer(text, (int64_t)seq);
    add_text(text, "at", ow_time_format(entry->at).text);
    add_text(text, "kind", kind_names[kind]);
    add_number(text, "attempt", (int64_t)entry->attempt);
    add_text(text, "step", entry->step);
    add_text(text, "route", entry->route);
    add_text(text, "by", entry->by);
    if (kind == OW_ENTRY_VERDICT || kind == OW_ENTRY_RESOLVED)
        add_text(text, "verdict", ow_verdict_names[entry->verdict]);
    if (kind == OW_ENTRY_LOOKUP)
        add_text(text, "finding", ow_finding_names[entry->finding]);
    if (kind == OW_ENTRY_POLLED)
        add_text(text, "job", ow_job_state_names[entry->job]);
    if (kind == OW_ENTRY_PAUSED)
        add_text(text, "reason", ow_pause_names[entry->pause]);
    if (kind == OW_ENTRY_ENDED)
        add_text(text, "state", ow_state_names[entry->state]);
    if (kind == OW_ENTRY_ATTEMPT) {
        add_name(text, "contract");
        add_contract(text, &entry->contract);
        add_text(text, "key_fingerprint", entry->contract.fingerprint);
    }
    if (entry->cause != OW_CAUSE_NONE)
        add_text(text, "cause", ow_cause_names[entry->cause]);
    add_text(text, "account", entry->account);
    add_text(text, "barred_by", entry->barred_by);
    if (entry->is_rerun)
        add_value(text, "rerun", json_true());
    if (entry->is_first)
        add_value(text, "first", json_true());
    if (entry->reaches != OW_REACHED_NOTHING)
        add_text(text, "reaches", ow_level_names[entry->reaches]);
    if (entry->creates)
        add_value(text, "creates", json_true());
    if (entry->withheld)
        add_value(text, "withheld", json_true());
    if (entry->is_recheck)
        add_value(text, "recheck", json_true());
    if (entry->until_at != 0)
        add_text(text, "until", ow_time_format(entry->until_at).text);
    add_number(text, "absent_through", (int64_t)entry->absent_through);
    add_number(text, "worker", entry->worker);
    add_number(text, "boot", entry->clock.boot);
    add_number(text, "booted_ms", entry->clock.boot ? entry->clock.booted_at : 0);
    add_text(text, "plan", entry->plan);
    add_number(text, "steps", (int64_t)entry->steps);
    add_number(text, "items", (int64_t)entry->items);
    add_number(text, "item", (int64_t)entry->item);
    add_text(text, "detail", entry->detail);
    add_value(text, "about", entry->about);
    add_value(text, "result", entry->result);
    add_value(text, values_key(kind), entry->values);
    ow_text_add(text, "}");
}

static json_t *take_as_json(struct ow_text *text)
{
    json_t *json = NULL;
    ow_json_parse_stored(text->bytes, text->length, &json, &(struct ow_error){0});
    ow_text_free(text);
    return ow_must(json);
}

json_t *ow_entry_to_json(const struct ow_entry *entry, size_t seq)
{
    struct ow_text text = {0};
    ow_text_add_entry_json(&text, entry, seq);
    return take_as_json(&text);
}

json_t *ow_contract_to_json(const struct ow_contract *contract)
{
    struct ow_text text = {0};
    add_contract(&text, contract);
    return take_as_json(&text);
}

/* An absent word is the enum's first value; an unknown one clears `*known`. */
static int word_at(const json_t *json, const char *key, const char *const *words, bool *known)
{
    const char *word = ow_json_text(json, key);
    int index = word ? ow_word_index(words, word) : 0;
    *known = *known && index >= 0;
    return index < 0 ? 0 : index;
}

static int64_t time_at(const json_t *json, const char *key, bool *known)
{
    const char *text = ow_json_text(json, key);
    int64_t at = 0;
    *known = *known && (!text || (ow_time_parse(text, &at) && at >= 0));
    return at;
}

static int64_t number_at(const json_t *json, const char *key)
{
    return json_integer_value(json_object_get(json, key));
}

bool ow_entry_from_json(const json_t *json, struct ow_entry *entry)
{
    bool known = ow_json_text(json, "kind") != NULL;
    const json_t *contract = json_object_get(json, "contract");
    *entry = (struct ow_entry){
        .attempt = (size_t)number_at(json, "attempt"),
        .absent_through = (size_t)number_at(json, "absent_through"),
        .steps = (size_t)number_at(json, "steps"),
        .items = (size_t)number_at(json, "items"),
        .item = (size_t)number_at(json, "item"),
        .worker = number_at(json, "worker"),
        .step = ow_json_text(json, "step"),
        .route = ow_json_text(json, "route"),
        .plan = ow_json_text(json, "plan"),
        .by = ow_json_text(json, "by"),
        .detail = ow_json_text(json, "detail"),
        .account = ow_json_text(json, "account"),
        .barred_by = ow_json_text(json, "barred_by"),
        .is_rerun = json_is_true(json_object_get(json, "rerun")),
        .contract.scope = ow_json_text(contract, "scope"),
        .contract.lifetime_ms = number_at(contract, "lifetime_ms"),
        .contract.fingerprint = ow_json_text(json, "key_fingerprint"),
        .clock = {number_at(json, "boot"), number_at(json, "booted_ms")},
        .is_first = json_is_true(json_object_get(json, "first")),
        .creates = json_is_true(json_object_get(json, "creates")),
        .withheld = json_is_true(json_object_get(json, "withheld")),
        .is_recheck = json_is_true(json_object_get(json, "recheck")),
        .result = json_object_get(json, "result"),
        .about = json_object_get(json, "about"),
    };
    entry->kind = (enum ow_entry_kind)word_at(json, "kind", kind_names, &known);
    entry->values = json_object_get(json, values_key(entry->kind));
    entry->at = time_at(json, "at", &known);
    entry->until_at = time_at(json, "until", &known);
    entry->contract.kind =
        (enum ow_contract_kind)word_at(contract, "kind", ow_contract_names, &known);
    entry->reaches = (enum ow_level)word_at(json, "reaches", ow_level_names, &known);
    entry->verdict = (enum ow_verdict)word_at(json, "verdict", ow_verdict_names, &known);
    entry->cause = (enum ow_cause)word_at(json, "cause", ow_cause_names, &known);
    entry->finding = (enum ow_finding)word_at(json, "finding", ow_finding_names, &known);
    entry->job = (enum ow_job_state)word_at(json, "job", ow_job_state_names, &known);
    entry->pause = (enum ow_pause)word_at(json, "reason", ow_pause_names, &known);
    entry->state = (enum ow_state)word_at(json, "state", ow_state_names, &known);
    return known;
}
