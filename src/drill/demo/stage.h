/* What one scene is played on: a new blog, and a real engine with a new ledger. Its calls run the
 * loop until they have their answer, so that a scene reads from top to bottom. */
#pragma once

#include "article/source/article.h"
#include "drill/demo/blog.h"
#include "drill/demo/story.h"
#include "engine/engine.h"

/* What all scenes share. */
struct ow_theatre {
    struct event_base *loop;
    const char *program;
    char *folder;
    struct ow_article article;
    struct ow_story story;
};

struct ow_stage {
    struct ow_theatre *theatre;
    struct ow_blog blog;
    struct ow_config *config;
    struct ow_engine *engine;
    json_t *answer; /* The engine's latest: a record or a problem. */
    bool is_quiet;  /* The story is not told the evidence. */
};

/* `*stage` must not move, and is to be closed after a failure too. */
enum ow_code ow_stage_open(struct ow_stage *stage, struct ow_theatre *theatre,
                           struct ow_blog_faults faults, struct ow_error *err);
void ow_stage_close(struct ow_stage *stage);

/* For a stage that was not opened: starts its engine with the configuration, which it takes. */
enum ow_code ow_stage_start(struct ow_stage *stage, json_t *document, struct ow_error *err);

/* These tell the story the evidence as it comes, and return the record or the problem, which is
 * borrowed until the next call. The last two are for the one operation of a scene. */
const json_t *ow_stage_request(struct ow_stage *stage, const char *id, const json_t *request);
const json_t *ow_stage_act(struct ow_stage *stage, const char *id, const char *action,
                           const json_t *body);
const json_t *ow_stage_submit(struct ow_stage *stage, const char *intent, const json_t *content);
const json_t *ow_stage_resume(struct ow_stage *stage);
