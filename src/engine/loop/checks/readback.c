/* Reads the effect back from the service, and compares it with what was sent. */
#include "engine/loop/checks/checker.h"

static void compared(void *context, bool ok, const char *detail, int64_t retry_after_ms)
{
    const struct ow_checking *checking = context;
    json_t *checks = json_pack("[{ss sb ss}]", "name", ow_readback_checker.first_check, "ok", ok,
                               "detail", detail ? detail : "");
    checking->done(
        checking->context,
        &(struct ow_checked){.checks = checks, .due_at = ow_quiet_until(retry_after_ms)});
    json_decref(checks);
}

static void run(struct ow_checking *checking, const struct ow_question *question)
{
    ow_routes_read_back(checking->engine->routes, checking->call, question, compared, checking);
}

const struct ow_checker ow_readback_checker = {.first_check = "readback", .run = run};
