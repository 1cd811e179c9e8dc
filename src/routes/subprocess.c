/* A child of the engine's own: JSON in, JSON out. */
#include "base/clock.h"
#include "base/json.h"
#include "base/json_write.h"
#include "routes/exchange.h"

struct run {
    json_t *output;
    char *detail;
    ow_subprocess_done *done;
    void *context;
};

static void read_output(void *context, const struct ow_answer *answer)
{
    struct run *run = context;
    struct ow_error err;
    if (!ow_answer_is_success(answer))
        run->detail = ow_answer_failure(answer);
    else if (ow_json_parse(answer->body.bytes, answer->body.length, &run->output, &err) != OW_OK)
        run->detail = ow_answer_detail(answer, "the output is not JSON");
    else
        run->detail = ow_answer_detail(answer, "");
}

static void drop(void *context)
{
    struct run *run = context;
    json_decref(run->output);
    free(run->detail);
    free(run);
}

static void report(void *context)
{
    struct run *run = context;
    run->done(run->context, run->output, run->detail);
    drop(run);
}

static json_t *exec_fields(const struct ow_subprocess *subprocess)
{
    json_t *argv = json_array();
    for (const char *const *word = subprocess->argv; *word; word++)
        json_array_append_new(argv, json_string_nocheck(*word));
    struct ow_text input = {0};
    if (subprocess->input)
        ow_text_add_json(&input, subprocess->input);
    json_t *fields = json_pack("{s:o, s:o}", "argv", argv, "stdin",
                               json_stringn_nocheck(ow_text_string(&input), input.length));
    ow_text_free(&input);
    return fields;
}

void ow_routes_run_subprocess(struct ow_routes *routes, const struct ow_subprocess *subprocess,
                              ow_subprocess_done *done, void *context)
{
    static const struct ow_answer_reader reader = {read_output, report, drop};
    struct run *run = ow_alloc(1, sizeof *run);
    *run = (struct run){.done = done, .context = context};
    json_t *fields = exec_fields(subprocess);
    struct ow_request request = {
        .purpose = OW_TO_READ,
        .call =
            &(struct ow_call){.transport = OW_TRANSPORT_EXEC, .timeout_ms = subprocess->timeout_ms},
        .fields = fields,
        .deadline_at = ow_now() + subprocess->timeout_ms,
        .answer_bytes_max = subprocess->output_bytes_max,
    };
    ow_exchange_start(routes, &request, &reader, run);
    json_decref(fields);
}
