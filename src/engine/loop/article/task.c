#include "engine/loop/article/task.h"

#include "article/preview/request.h"
#include "article/task.h"
#include "base/json.h"

/* Room for Markdown that grows as HTML, and again as JSON. */
enum { OUTPUT_PER_CONTENT_BYTE = 9 };

void ow_task_run(const struct ow_engine *engine, const json_t *task, ow_subprocess_done *done,
                 void *context)
{
    const char *const argv[] = {engine->program, OW_TASK_COMMAND, NULL};
    const struct ow_subprocess subprocess = {
        .argv = argv,
        .input = task,
        .timeout_ms = OW_TASK_TIMEOUT_MS,
        .output_bytes_max =
            engine->config->limits.content_bytes * OUTPUT_PER_CONTENT_BYTE +
            (json_object_get(task, "pictures") ? 2 * OW_PREVIEW_PICTURE_BYTES_MAX : 0),
    };
    ow_routes_run_subprocess(engine->routes, &subprocess, done, context);
}

char *ow_task_fault(const char *what, const json_t *output, const char *detail)
{
    const char *why = output ? ow_json_text(output, "error") : detail;
    return ow_format("%s: %s", what, why ? why : "no answer");
}
