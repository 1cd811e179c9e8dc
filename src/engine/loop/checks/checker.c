#include "engine/loop/checks/checker.h"

const struct ow_checker *ow_checker_of(const struct ow_intent *intent)
{
    static const struct ow_checker *const checkers[] = {
        [OW_CHECK_READBACK] = &ow_readback_checker,
        [OW_CHECK_ARTICLE] = &ow_article_checker,
        [OW_CHECK_GONE] = &ow_gone_checker,
    };
    return checkers[intent->check.kind];
}
