#include "routes/paging.h"

#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/json_write.h"
#include "routes/headers.h"

/* Takes `url`. */
static void set_url(json_t *request, char *url)
{
    json_object_set_new(request, "url", json_string_nocheck(url));
    free(url);
}

static void add_to_query(json_t *request, const char *name, const char *value)
{
    const char *url = ow_json_text(request, "url");
    struct ow_text longer = {0};
    ow_text_add_bytes(&longer, url, strcspn(url, "#"));
    ow_text_add(&longer, strchr(longer.bytes, '?') ? "&" : "?");
    ow_text_add_percent_encoded(&longer, name, strlen(name));
    ow_text_add(&longer, "=");
    ow_text_add_percent_encoded(&longer, value, strlen(value));
    set_url(request, ow_text_take(&longer));
}

/* It goes where the request has its other parameters. `value` is text or a number. */
static void add_parameter(json_t *request, const char *name, const json_t *value)
{
    json_t *form = json_object_get(request, "form");
    json_t *json = json_object_get(request, "json");
    char *text = json_is_string(value) ? ow_copy(json_string_value(value)) : ow_json_write(value);
    if (form)
        ow_json_set_text(form, name, text);
    else if (json_is_object(json))
        json_object_set_new(json, name, json_deep_copy(value));
    else
        add_to_query(request, name, text);
    free(text);
}

static json_t *whole_seconds(int64_t at, bool is_unix)
{
    if (is_unix)
        return json_integer(at / OW_SECOND_MS);
    struct ow_time_text time = ow_time_format(at);
    return json_sprintf("%.*sZ", (int)strcspn(time.text, "."), time.text);
}

json_t *ow_paging_first(const struct ow_lookup *lookup, const json_t *request, int64_t created_at)
{
    const struct ow_since *since = &lookup->since;
    json_t *first = json_deep_copy(request);
    if (since->parameter && created_at > since->margin_ms) {
        json_t *time = whole_seconds(created_at - since->margin_ms, since->is_unix);
        add_parameter(first, since->parameter, time);
        json_decref(time);
    }
    return first;
}

/* A member or an item may be absent from the last page. No page has a list's "-1" or "id". */
static bool can_lead_anywhere(const json_t *body, const char *pointer)
{
    bool can = true;
    for (const char *slash = pointer; can && slash; slash = strchr(slash + 1, '/')) {
        char *head = ow_format("%.*s", (int)(slash - pointer), pointer);
        const json_t *parent = *slash ? ow_json_pointer(body, head) : NULL;
        free(head);
        if (!parent)
            break;
        size_t length = strcspn(slash + 1, "/");
        can = json_is_array(parent) ? length > 0 && strspn(slash + 1, "0123456789") == length
                                    : !json_is_number(parent);
    }
    return can;
}

static enum ow_code next_by_token(const struct ow_page_token *paging,
                                  const struct ow_list_page *page, json_t **next,
                                  struct ow_error *err)
{
    const json_t *token = ow_json_pointer(page->body, paging->pointer);
    if (!token && !can_lead_anywhere(page->body, paging->pointer))
        return ow_fail(err, OW_INVALID,
                       "the pointer \"%s\" of `paging` cannot lead to anything in this answer",
                       paging->pointer);
    if (!token || json_is_null(token) || ow_same(json_string_value(token), ""))
        return OW_OK;
    if (!json_is_string(token) && !ow_json_is_number(token))
        return ow_fail(err, OW_INVALID, "what is at \"%s\" is no token for a page",
                       paging->pointer);
    *next = json_deep_copy(page->first_request);
    add_parameter(*next, paging->parameter, token);
    return OW_OK;
}

/* For a service whose links name another address than the one that we reach it at. */
static enum ow_code take_query(const struct ow_text *headers, const char *url, char **next,
                               struct ow_error *err)
{
    char *target = NULL;
    enum ow_code code = ow_headers_next_link(headers, &target, err);
    if (target) {
        const char *query = target + strcspn(target, "?#");
        *next =
            ow_format("%.*s%.*s", (int)strcspn(url, "?#"), url, (int)strcspn(query, "#"), query);
    }
    free(target);
    return code;
}

enum ow_code ow_paging_next(const struct ow_lookup *lookup, const struct ow_list_page *page,
                            json_t **next, struct ow_error *err)
{
    *next = NULL;
    if (lookup->page_token.pointer)
        return next_by_token(&lookup->page_token, page, next, err);
    const char *url = ow_json_text(page->request, "url");
    if (!url || !lookup->follows_links)
        return OW_OK;
    char *next_url = NULL;
    enum ow_code code = (lookup->takes_only_query ? take_query : ow_headers_next_page)(
        &page->answer->headers, url, &next_url, err);
    if (next_url) {
        *next = json_deep_copy(page->request);
        set_url(*next, next_url);
    }
    return code;
}

static const char *member_for_more(const json_t *object, size_t depth)
{
    static const char *const words[] = {"more", "next", "continu", "truncated"};
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)object, name, value) {
        bool is_set =
            json_is_true(value) || json_integer_value(value) > 0 || json_object_size(value) > 0 ||
            (json_string_length(value) > 0 && !ow_same(json_string_value(value), "false"));
        for (size_t i = 0; is_set && i < OW_COUNT(words); i++)
            if (strcasestr(name, words[i]))
                return name;
        const char *inner = depth > 0 ? member_for_more(value, depth - 1) : NULL;
        if (inner)
            return inner;
    }
    return NULL;
}

const char *ow_paging_sign_of_more(const struct ow_lookup *lookup, const struct ow_list_page *page)
{
    char *link = NULL;
    if (!lookup->items)
        return NULL;
    (void)ow_headers_next_link(&page->answer->headers, &link, &(struct ow_error){0});
    const char *sign = link ? "Link" : member_for_more(page->body, 2);
    free(link);
    return sign;
}
