#include "drill/demo/stage.h"

#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/json_write.h"
#include "drill/demo/blog_config.h"

#define OPERATION_ID "post-1"
#define WAIT_MS (10 * OW_SECOND_MS) /* Reached only when something is wrong. */

static const struct ow_actor author = {.caller = OW_LOCAL_CALLER, .roles = OW_ROLE_APPROVER};

enum ow_code ow_stage_start(struct ow_stage *stage, json_t *document, struct ow_error *err)
{
    char *path = ow_format("%s/%s/onceward.yaml", stage->theatre->folder, ow_random_hex(16).text);
    char *text = ow_json_write(document);
    struct ow_config_source source = {
        .path = path, .program = stage->theatre->program, .is_temporary = true};
    enum ow_code code = ow_file_write(path, text, strlen(text), 0600, err);
    if (code == OW_OK)
        code = ow_config_load(&source, &stage->config, err);
    free(text);
    json_decref(document);
    free(path);
    struct ow_engine_options options = {.config = stage->config, .program = source.program};
    return code == OW_OK ? ow_engine_open(stage->theatre->loop, &options, &stage->engine, err)
                         : code;
}

enum ow_code ow_stage_open(struct ow_stage *stage, struct ow_theatre *theatre,
                           struct ow_blog_faults faults, struct ow_error *err)
{
    *stage = (struct ow_stage){.theatre = theatre};
    if (ow_blog_open(&stage->blog, theatre->loop, faults, err) != OW_OK)
        return err->code;
    return ow_stage_start(stage, ow_blog_config(&stage->blog), err);
}

void ow_stage_close(struct ow_stage *stage)
{
    ow_engine_close(stage->engine);
    ow_config_free(stage->config);
    if (stage->blog.inside)
        ow_blog_close(&stage->blog);
    json_decref(stage->answer);
}

static void keep_answer(void *context, const struct ow_reply *reply)
{
    struct ow_stage *stage = context;
    stage->answer = ow_reply_to_json(reply);
}

static void tell_evidence(void *context, const struct ow_entry *entry)
{
    struct ow_stage *stage = context;
    ow_story_evidence(&stage->theatre->story, entry);
}

static struct ow_listener listener_of(struct ow_stage *stage)
{
    return (struct ow_listener){.reply = keep_answer,
                                .progress = stage->is_quiet ? NULL : tell_evidence,
                                .context = stage,
                                .wait_ms = WAIT_MS,
                                .stays_for_verdict = true};
}

static const json_t *await_answer(struct ow_stage *stage)
{
    json_decref(stage->answer);
    stage->answer = NULL;
    while (!stage->answer)
        event_base_loop(stage->theatre->loop, EVLOOP_ONCE);
    return stage->answer;
}

const json_t *ow_stage_request(struct ow_stage *stage, const char *id, const json_t *request)
{
    struct ow_listener listener = listener_of(stage);
    ow_engine_submit(stage->engine, &author, id, request, &listener);
    return await_answer(stage);
}

const json_t *ow_stage_act(struct ow_stage *stage, const char *id, const char *action,
                           const json_t *body)
{
    struct ow_listener listener = listener_of(stage);
    ow_engine_act(stage->engine, &author, &(struct ow_reference){.id = id}, action, body,
                  &listener);
    return await_answer(stage);
}

const json_t *ow_stage_submit(struct ow_stage *stage, const char *intent, const json_t *content)
{
    json_t *request = json_pack("{ss ss ss sO}", "destination", "blog", "intent", intent, "subject",
                                stage->theatre->article.slug, "content", content);
    const json_t *answer = ow_stage_request(stage, OPERATION_ID, request);
    json_decref(request);
    return answer;
}

const json_t *ow_stage_resume(struct ow_stage *stage)
{
    return ow_stage_act(stage, OPERATION_ID, "resume", NULL);
}
