#include "core/relay.h"

#include <string.h>

static const struct ow_step only_step = {.name = "send", .reaches = OW_REACHED_SAVED};

const struct ow_intent ow_relayed_intent = {.is_relayed = true,
                                            .steps = &only_step,
                                            .step_count = 1,
                                            .approval_ms = OW_DAY_MS,
                                            .retry = {.first_delay_ms = OW_SECOND_MS,
                                                      .max_delay_ms = 16 * OW_SECOND_MS,
                                                      .patience_ms = 30 * OW_SECOND_MS},
                                            .plan = {"relay"}};

bool ow_is_relayed(const struct ow_facts *facts)
{
    return ow_same(facts->plan, ow_relayed_intent.plan.text);
}

bool ow_relay_reopens(const struct ow_facts *facts)
{
    return facts->ended && facts->attempt_count > 0 && !facts->steps[0].applied &&
           !ow_facts_first_doubt(facts) &&
           facts->attempts[facts->attempt_count - 1].verdict != OW_VERDICT_REJECTED;
}

bool ow_relay_keeps_answer(enum ow_verdict verdict)
{
    return verdict == OW_VERDICT_APPLIED || verdict == OW_VERDICT_REJECTED ||
           verdict == OW_VERDICT_UNKNOWN;
}

bool ow_relay_answer_stands(const struct ow_facts *facts, size_t answered)
{
    if (answered == 0 || answered != facts->attempt_count)
        return false;
    const struct ow_attempt *attempt = &facts->attempts[answered - 1];
    if (facts->steps[attempt->step].applied)
        return attempt->verdict == OW_VERDICT_APPLIED || json_object_get(facts->about, "answer");
    return attempt->in_doubt || attempt->verdict == OW_VERDICT_REJECTED;
}

bool ow_relay_was_redirected(const struct ow_facts *facts)
{
    return ow_relay_reopens(facts) &&
           facts->attempts[facts->attempt_count - 1].cause == OW_CAUSE_REDIRECT;
}

bool ow_relay_is_repeated_by_content(const struct ow_facts *facts)
{
    return ow_is_relayed(facts) && (!facts->ended || ow_facts_abandoned(facts));
}

bool ow_relay_has_other_origin(const struct ow_keyed_request *request,
                               const struct ow_facts *earlier)
{
    /* An unknown one holds it anyway, and says how to settle that. */
    return request->origin && earlier->account && !ow_same(request->origin, earlier->account) &&
           ow_facts_state(earlier) != OW_STATE_UNKNOWN;
}

bool ow_relay_has_same_source(const struct ow_keyed_request *request,
                              const struct ow_facts *earlier)
{
    if (!request->origin || !earlier->account)
        return false;
    size_t length = strcspn(request->origin, ".");
    return strcspn(earlier->account, ".") == length &&
           strncmp(request->origin, earlier->account, length) == 0;
}

bool ow_relay_is_held_by(const struct ow_keyed_request *request, const struct ow_operation *other,
                         bool has_same_path)
{
    const struct ow_identity *identity = &request->identity;
    const struct ow_facts *facts = &other->facts;
    bool is_uncertain = ow_facts_uncertain(facts);
    return ow_is_relayed(facts) && !ow_same(identity->caller, other->identity.caller) &&
           ow_same(identity->destination, other->identity.destination) &&
           !ow_relay_reopens(facts) &&
           (ow_same(identity->version, other->identity.version) ||
            (is_uncertain && has_same_path) ||
            (request->is_random && (is_uncertain || !facts->ended)));
}
