#include "core/entry.h"

#include <assert.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"

/* JSON could not hold it. */
static const char *copy_if_text(const char *string)
{
    size_t length = string ? strlen(string) : 0;
    return string && ow_utf8_prefix(string, length) == length ? ow_copy(string) : NULL;
}

struct ow_entry ow_entry_copy(const struct ow_entry *entry)
{
    /* An entry that could be stored but not read back would make its operation unreadable. */
    assert(entry->at >= 0 && entry->at <= OW_LAST_AT);
    assert(entry->until_at >= 0 && entry->until_at <= OW_LAST_AT);
    struct ow_entry copy = *entry;
    copy.step = copy_if_text(entry->step);
    copy.route = copy_if_text(entry->route);
    copy.plan = copy_if_text(entry->plan);
    copy.by = copy_if_text(entry->by);
    copy.detail = copy_if_text(entry->detail);
    copy.account = copy_if_text(entry->account);
    copy.barred_by = copy_if_text(entry->barred_by);
    copy.contract.scope = copy_if_text(entry->contract.scope);
    copy.contract.fingerprint = copy_if_text(entry->contract.fingerprint);
    json_incref(copy.result);
    json_incref(copy.values);
    json_incref(copy.about);
    return copy;
}

void ow_entry_free(struct ow_entry *copy)
{
    const char *strings[] = {copy->step,      copy->route,          copy->plan,
                             copy->by,        copy->detail,         copy->account,
                             copy->barred_by, copy->contract.scope, copy->contract.fingerprint};
    for (size_t i = 0; i < OW_COUNT(strings); i++)
        free((char *)strings[i]);
    json_decref(copy->result);
    json_decref(copy->values);
    json_decref(copy->about);
}
