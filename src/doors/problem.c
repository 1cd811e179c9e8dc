#include "doors/problem.h"

json_t *ow_problem_from_reply(const struct ow_reply *reply)
{
    json_t *problem = ow_problem_from_error(reply->err);
    json_object_update_missing(problem, reply->document);
    return problem;
}
