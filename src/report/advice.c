#include "core/advice.h"

#include "base/json.h"
#include "base/json_write.h"
#include "core/action.h"
#include "report/report.h"

static const struct {
    const char *words;
    const char *command; /* May be NULL. */
} suggestions[] = {
    [OW_SUGGEST_NOTHING_LEFT] = {"Nothing is left to do.", NULL},
    [OW_SUGGEST_NOTHING_MORE] = {"Nothing more will be sent for it.", NULL},
    [OW_SUGGEST_RECHECK] = {"Mend that at the destination, then", "recheck"},
    [OW_SUGGEST_RETRY_ONCE_ALLOWED] =
        {"Do not try another way. Once it is allowed, an operator can reopen it", "retry"},
    [OW_SUGGEST_NEW_ID_ONCE_ALLOWED] = {"Do not try another way. Once it is allowed, use a new id.",
                                        NULL},
    [OW_SUGGEST_CORRECT_OR_RETRY] =
        {"Send corrected content under a new id, or mend the cause and reopen it", "retry"},
    [OW_SUGGEST_CORRECT] = {"Send corrected content under a new id.", NULL},
    [OW_SUGGEST_CLIENT_CORRECTS] = {"Its caller can send a corrected request as a new operation.",
                                    NULL},
    [OW_SUGGEST_CLIENT_REPEATS] = {"Its caller can safely send it again.", NULL},
    [OW_SUGGEST_LOOK_FIRST] = {"Look at the destination before doing this again.", NULL},
    [OW_SUGGEST_REVIEW] = {"To see what would be sent", "review"},
    [OW_SUGGEST_APPROVE] = {"After reviewing it, an approver can allow it", "approve"},
    [OW_SUGGEST_ACCEPT_PLAN] = {"An operator can accept the new plan", "retry"},
    [OW_SUGGEST_OPERATOR_LOOKS] =
        {"Do not send it again. An operator should look at the destination.", NULL},
    [OW_SUGGEST_RESOLVE_APPLIED] = {"If it is there", "resolve"},
    [OW_SUGGEST_RESOLVE_NOT_APPLIED] = {"If it is certainly not", "resolve"},
    [OW_SUGGEST_LOOK_AGAIN] = {"To have onceward look again", "resume"},
    [OW_SUGGEST_ALLOW_LOOKUP] = {"Do not send it again. Once the lookup is allowed", "resume"},
    [OW_SUGGEST_MEND_STEP] = {"Mend the cause, then", "resume"},
    [OW_SUGGEST_AWAIT_SUBJECT] = {"Once that is settled", "resume"},
    [OW_SUGGEST_MEND_CHECK] = {"Do not send it again. Mend the cause, then", "resume"},
    [OW_SUGGEST_MEND_WARNING] =
        {"Mend that error and send a corrected version; or once it is mended there", "resume"},
    [OW_SUGGEST_AWAIT] = {"Do not start it again. It goes on while onceward serves, or with",
                          "resume"},
    [OW_SUGGEST_ACKNOWLEDGE] = {"Remove what `duplicates` lists at the destination, then",
                                "acknowledge"},
};

static void add_result_to_fill_in(struct ow_text *text, const struct ow_step *step)
{
    json_t *fields = step ? ow_step_result_fields(step) : NULL;
    json_t *blanks = json_object();
    for (size_t i = 0; i < json_array_size(fields); i++)
        ow_json_set_text(blanks, json_string_value(json_array_get(fields, i)), OW_BLANK);
    if (json_object_size(blanks) > 0) {
        char *example = ow_json_write(blanks);
        ow_text_add(text, " --result ");
        ow_text_add_shell_word(text, example);
        free(example);
    }
    json_decref(blanks);
    json_decref(fields);
}

static void add_arguments(struct ow_text *text, enum ow_suggestion suggestion,
                          const struct ow_operation *operation, const struct ow_intent *intent)
{
    bool is_there = suggestion == OW_SUGGEST_RESOLVE_APPLIED;
    bool resolves = is_there || suggestion == OW_SUGGEST_RESOLVE_NOT_APPLIED;
    ow_text_add(text, operation->identity.id);
    if (resolves)
        ow_text_add(text, is_there ? " applied" : " not_applied");
    if (!ow_same(operation->identity.caller, OW_LOCAL_CALLER)) {
        ow_text_add(text, " --caller ");
        ow_text_add_shell_word(text, operation->identity.caller);
    }
    if (resolves)
        ow_text_printf(text, " --attempt %zu --note '%s there'", operation->facts.attempt_count,
                       is_there ? "seen" : "not");
    if (is_there && intent)
        add_result_to_fill_in(text,
                              ow_intent_step(intent, ow_step_to_resolve(&operation->facts)->name));
    if (suggestion == OW_SUGGEST_APPROVE)
        ow_text_printf(text, " --version %s", operation->identity.version);
}

char *ow_advice_words(const struct ow_operation *operation, const struct ow_intent *intent,
                      const char *options)
{
    struct ow_text text = {0};
    uint32_t advice = ow_advise(&operation->facts);
    for (enum ow_suggestion each = 0; each < OW_SUGGEST_COUNT; each++) {
        if (!(advice >> each & 1))
            continue;
        ow_text_printf(&text, "%s%s", text.length > 0 ? "\n" : "", suggestions[each].words);
        if (!suggestions[each].command)
            continue;
        ow_text_printf(&text, ": onceward %s ", suggestions[each].command);
        add_arguments(&text, each, operation, intent);
        ow_text_add(&text, options);
    }
    return ow_text_take(&text);
}

enum ow_code ow_fail_held(struct ow_error *err, enum ow_hold hold, const char *caller,
                          const struct ow_operation *other)
{
    char *name = ow_name_for(caller, other);
    const char *state = ow_state_names[ow_facts_state(&other->facts)];
    if (hold == OW_HOLD_SUBJECT_IN_DOUBT)
        ow_fail(err, OW_HELD,
                "held, and nothing was sent: %s (%s) may already have acted on this subject. "
                "That must be settled first: wait for it, or have an operator resolve it, or adopt "
                "or release the subject if it was abandoned",
                name, state);
    else if (hold == OW_HOLD_SUBJECT_TAKEN)
        ow_fail(err, OW_HELD,
                "held, and nothing was sent: this subject is acted on once, and %s (%s) has it. "
                "If what that made is gone, an operator can release the subject",
                name, state);
    else
        ow_fail(err, OW_HELD,
                "held, and nothing was sent: this could be a repeat of %s (%s), which has the same "
                "%s. If it is another action, ask again with distinct_from [\"%s\"], or on the "
                "command line --distinct-from %s",
                name, state, hold == OW_HOLD_SAME_CONTENT ? "content" : "subject", name, name);
    free(name);
    return OW_HELD;
}
