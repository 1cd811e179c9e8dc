#include "routes/mcp/judgement.h"

#include "base/json_write.h"
#include "routes/judge.h"
#include "routes/mcp/protocol/mcp.h"
#include "routes/result.h"
#include "routes/transport.h"

/* An error is short, and a longer result is not worth parsing for one. */
enum { ERROR_BYTES_MAX = 16 << 10 };

static bool is_dressed_error(const struct ow_judging *it, const struct ow_answer *answer,
                             const struct ow_text *text)
{
    if (answer->status != OW_TOOL_SUCCEEDED || text->length > ERROR_BYTES_MAX ||
        answer->body.length > ERROR_BYTES_MAX)
        return false;
    const struct ow_text *forms[] = {&answer->body, text};
    bool is_error = false;
    for (size_t i = 0; i < OW_COUNT(forms) && !is_error; i++) {
        const char *form = ow_text_string(forms[i]);
        json_t *json = *form == '{' ? json_loads(form, 0, NULL) : NULL;
        is_error = ow_tool_result_is_error(it->words, &it->call, form, json);
        json_decref(json);
    }
    return is_error;
}

static void read_result(const struct ow_judging *it, const struct ow_answer *answer,
                        struct ow_judgement *judgement)
{
    struct ow_error err;
    judgement->result = ow_answer_take_result(answer, it->route->result, &err);
    if (judgement->result)
        return;
    free(judgement->detail);
    *judgement =
        (struct ow_judgement){OW_VERDICT_UNKNOWN, OW_CAUSE_DOUBT, .detail = ow_copy(err.message)};
}

static struct ow_judgement judge(const struct ow_judging *it, struct ow_answer *answer,
                                 const struct ow_text *text)
{
    if (answer->status == OW_TOOL_ASKS) /* Its client answers, in a new round of the same call. */
        return (struct ow_judgement){OW_VERDICT_THROTTLED,
                                     .detail = ow_copy("the server asked for input first")};
    ow_answer_judge(answer);
    if (!answer->rule && is_dressed_error(it, answer, text)) {
        answer->status = OW_TOOL_FAILED;
        ow_answer_judge(answer);
    }
    struct ow_judgement judgement = {answer->verdict, OW_CAUSE_NONE, NULL, NULL};
    const char *said = ow_text_string(text->length > 0 ? text : &answer->body);
    if (answer->rule && answer->verdict == OW_VERDICT_UNKNOWN)
        judgement.cause = OW_CAUSE_DOUBT;
    if (!answer->rule && answer->status == OW_TOOL_FAILED) {
        judgement.verdict = ow_tool_error_verdict(it->words, &it->call, said, &judgement.cause);
        if (it->is_strict && judgement.cause != OW_CAUSE_DOUBT)
            judgement = (struct ow_judgement){.verdict = OW_VERDICT_UNKNOWN};
    }
    const char *explanation = answer->rule ? answer->rule->explanation : NULL;
    /* A result may be a new credential. */
    judgement.detail =
        judgement.verdict == OW_VERDICT_APPLIED
            ? ow_copy("the tool answered")
            : ow_format("%s: %s", explanation ? explanation : "the tool answered with an error",
                        said);
    if (judgement.verdict == OW_VERDICT_APPLIED && it->route && it->route->result)
        read_result(it, answer, &judgement);
    return judgement;
}

struct ow_judgement ow_tool_judge(const struct ow_judging *judging,
                                  const struct ow_rpc_message *response)
{
    struct ow_answer answer = {.ending = OW_WHOLE,
                               .status = (int)ow_mcp_tool_answer(response),
                               .transport = &ow_mcp_transport,
                               .limits = judging->limits,
                               .secrets = judging->secrets};
    struct ow_text text = {0};
    ow_text_add_tool_text(&text, response);
    struct ow_span body = ow_span_member(response->result, "structuredContent");
    if (!body.bytes)
        body = (struct ow_span){ow_text_string(&text), text.length};
    ow_text_add_bytes(&answer.body, body.bytes, body.length);
    if (judging->route)
        answer.reading = judging->route->call.reading;
    struct ow_judgement judgement = judge(judging, &answer, &text);
    ow_text_free(&text);
    ow_answer_free(&answer);
    return judgement;
}
