#include "http/problem.h"

#include "base/json.h"

static const struct {
    int status;
    const char *title;
} meanings[] = {
    [OW_OK] = {200, "No problem"},
    [OW_INVALID] = {400, "The request is not valid"},
    [OW_UNAUTHENTICATED] = {401, "The token is not accepted"},
    [OW_FORBIDDEN] = {403, "The request is not allowed"},
    [OW_NOT_FOUND] = {404, "Not found"},
    [OW_HELD] = {409, "This may repeat an earlier operation"},
    [OW_WRONG_STATE] = {409, "The operation's state does not allow this"},
    [OW_TOO_LARGE] = {413, "The request is too large"},
    [OW_ID_REUSED] = {422, "The id belongs to another action"},
    [OW_VERSION_MISMATCH] = {422, "The content is not the named version"},
    [OW_UNAVAILABLE] = {503, "Onceward cannot do this now"},
};

json_t *ow_problem_new(const struct ow_problem_kind *kind, const char *detail)
{
    json_t *problem = json_object();
    json_object_set_new(problem, "type", json_sprintf("urn:onceward:problem:%s", kind->code));
    ow_json_set_text(problem, "title", kind->title);
    json_object_set_new(problem, "status", json_integer(kind->status));
    ow_json_set_text(problem, "code", kind->code);
    ow_json_set_text(problem, "detail", detail);
    return problem;
}

json_t *ow_problem_from_error(const struct ow_error *err)
{
    enum ow_code code = err->code;
    struct ow_problem_kind kind = {ow_code_name(code), meanings[code].status, meanings[code].title};
    return ow_problem_new(&kind, err->message);
}
