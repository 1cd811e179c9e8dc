#include "routes/paging.h"

#include <string.h>

#include "base/clock.h"
#include "base/compare.h"
#include "base/json.h"
#include "base/json_write.h"
#include "routes/headers.h"
#include "routes/url.h"

/* Takes `url`. */
static void set_url(json_t *request, char *url)
{
    json_object_set_new(request, "url", json_string_nocheck(url));
    free(url);
}

/* In place of any value that the URL gives it, since a service may heed either of two. */
static void set_in_query(json_t *request, const char *name, const char *value)
{
    const char *url = ow_json_text(request, "url");
    struct ow_text field = {0};
    ow_text_add_percent_encoded(&field, name, strlen(name));
    ow_text_add(&field, "=");
    struct ow_text changed = {0};
    const char *rest = url + strcspn(url, "?#");
    ow_text_printf(&changed, "%.*s?", (int)(rest - url), url);
    while (*rest == '?' || *rest == '&') {
        size_t length = strcspn(++rest, "&#");
        if (length > 0 && !ow_starts_with(rest, field.bytes))
            ow_text_printf(&changed, "%.*s&", (int)length, rest);
        rest += length;
    }
    ow_text_add(&changed, field.bytes);
    ow_text_add_percent_encoded(&changed, value, strlen(value));
    set_url(request, ow_text_take(&changed));
    ow_text_free(&field);
}

/* The objects on the way are made if they are not there. */
static void set_at(json_t *object, const char *pointer, const json_t *value)
{
    size_t length = strcspn(++pointer, "/");
    if (pointer[length] && !json_is_object(json_object_getn(object, pointer, length)))
        json_object_setn_new(object, pointer, length, json_object());
    if (pointer[length])
        set_at(json_object_getn(object, pointer, length), pointer + length, value);
    else
        json_object_set_new(object, pointer, json_deep_copy(value));
}

/* It goes where the request has its other parameters. `value` is text or a number. */
static void add_parameter(json_t *request, const char *name, const json_t *value)
{
    json_t *form = json_object_get(request, "form");
    json_t *json = json_object_get(request, "json");
    char *text = json_is_string(value) ? ow_copy(json_string_value(value)) : ow_json_write(value);
    if (*name == '/')
        set_at(json, name, value);
    else if (form)
        ow_json_set_text(form, name, text);
    else if (json_is_object(json))
        json_object_set_new(json, name, json_deep_copy(value));
    else
        set_in_query(request, name, text);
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
    const char *reference = ow_json_text(first, "follow");
    char *followed = reference ? ow_url_within_origin(ow_json_text(first, "url"), reference) : NULL;
    if (followed) { /* Or it would take the place of each later page's address. */
        set_url(first, followed);
        json_object_del(first, "follow");
    }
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

static enum ow_code refuse_pointer(const char *pointer, const char *what, struct ow_error *err)
{
    return ow_fail(err, OW_INVALID, "the pointer \"%s\" of `paging` %s", pointer, what);
}

/* Sets `*has_more` only if the answer says. */
static enum ow_code read_more(const struct ow_paging *paging, const struct ow_list_page *page,
                              bool *has_more, struct ow_error *err)
{
    const json_t *more = paging->more ? ow_json_pointer(page->body, paging->more) : NULL;
    const char *word = json_string_value(more); /* As XML has it. */
    if (paging->more && !json_is_boolean(more) && !ow_same(word, "true") && !ow_same(word, "false"))
        return refuse_pointer(paging->more, "leads to neither true nor false", err);
    if (more)
        *has_more = json_is_true(more) || ow_same(word, "true");
    if (!paging->total)
        return OW_OK;
    json_t *count = json_integer((json_int_t)page->new_item_count);
    int order = 0;
    bool is_number = ow_json_order(count, ow_json_pointer(page->body, paging->total), &order);
    json_decref(count);
    if (!is_number)
        return refuse_pointer(paging->total, "leads to no number", err);
    if (order > 0)
        return refuse_pointer(paging->total, "leads to less than the number of items read", err);
    *has_more = order < 0 || (more && *has_more);
    return OW_OK;
}

bool ow_paging_rereads_first(const struct ow_paging *paging)
{
    return paging->kind == OW_PAGING_NUMBER && !paging->total;
}

/* `*token` is a new value, or NULL if this page names no other. */
static enum ow_code read_token(const struct ow_lookup *lookup, const struct ow_list_page *page,
                               json_t **token, struct ow_error *err)
{
    const struct ow_paging *paging = &lookup->paging;
    const json_t *items = ow_json_pointer(page->body, lookup->items);
    const json_t *holder = paging->kind == OW_PAGING_TOKEN
                               ? page->body
                               : json_array_get(items, json_array_size(items) - 1);
    if (!holder)
        return OW_OK;
    if (!paging->pointer) {
        size_t number = page->number + !ow_paging_rereads_first(paging);
        *token = json_integer(
            (json_int_t)(paging->kind == OW_PAGING_OFFSET ? page->item_count : number));
        return OW_OK;
    }
    json_t *value = ow_json_pointer(holder, paging->pointer);
    bool is_empty = !value || json_is_null(value) || ow_same(json_string_value(value), "");
    if (paging->kind == OW_PAGING_LAST ? is_empty
                                       : !value && !can_lead_anywhere(holder, paging->pointer))
        return refuse_pointer(paging->pointer, "cannot lead to anything in this answer", err);
    if (!is_empty && !json_is_string(value) && !ow_json_is_number(value))
        return ow_fail(err, OW_INVALID, "what is at \"%s\" is no token for a page",
                       paging->pointer);
    *token = is_empty ? NULL : json_incref(value);
    return OW_OK;
}

static enum ow_code next_by_parameter(const struct ow_lookup *lookup,
                                      const struct ow_list_page *page, json_t **next,
                                      struct ow_error *err)
{
    json_t *token = NULL;
    enum ow_code code = read_token(lookup, page, &token, err);
    bool has_more = token != NULL;
    if (code == OW_OK)
        code = read_more(&lookup->paging, page, &has_more, err);
    if (code == OW_OK && has_more && !token)
        code =
            ow_fail(err, OW_INVALID, "the answer tells of more, but `paging` finds no next page");
    if (code == OW_OK && has_more) {
        *next = json_deep_copy(page->first_request);
        add_parameter(*next, lookup->paging.parameter, token);
    }
    json_decref(token);
    return code;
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
    if (lookup->paging.kind != OW_PAGING_NONE)
        return next_by_parameter(lookup, page, next, err);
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
    bool is_said_to_be_one_page = !lookup->follows_links && lookup->paging.kind == OW_PAGING_NONE;
    if (!lookup->items || is_said_to_be_one_page || lookup->paging.more || lookup->paging.total)
        return NULL;
    (void)ow_headers_next_link(&page->answer->headers, &link, &(struct ow_error){0});
    const char *sign = link ? "Link" : member_for_more(page->body, 2);
    free(link);
    return sign;
}
