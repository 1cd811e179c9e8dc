/* Looking for an effect, page by page. "No match" can free a step to be sent again, so it is said
 * only when every page was read, or, for `ask_first` and a trial of the paging, the first
 * `pages_max`. Whatever else goes wrong is a failed lookup. */
#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/json.h"
#include "http/exchange.h"
#include "routes/conditions.h"
#include "routes/judge.h"
#include "routes/paging.h"
#include "routes/result.h"
#include "routes/transport.h"

enum { PAGES_MAX = 100, MATCHES_MAX = 1000 };

struct search {
    struct ow_routes *routes;
    const struct ow_lookup *lookup;
    json_t *first_request;
    json_t *request; /* For the page at hand. */
    json_t *conditions;
    char *key;

    size_t page;
    size_t item_count;
    size_t new_item_count;
    struct ow_hex page_before; /* The digest of its items. */
    json_t *visited;           /* The digests of the pages' requests, as a set. */
    json_t *first_seen; /* An item's or a match's digest, to the page on which it first stood. */
    json_t *matches;

    enum ow_finding finding;
    bool is_partial;
    bool is_misread;
    char *detail; /* NULL while there is a page to read. */
    int64_t retry_after_ms;
    ow_looked *done;
    void *context;
};

/* Takes `detail`. A match stands, even if the pages after it cannot be read. */
static void stop_early(struct search *search, enum ow_finding finding, char *detail)
{
    if (json_array_size(search->matches) == 0) {
        search->finding = finding;
        search->detail = detail;
        return;
    }
    search->finding = OW_LOOKUP_FOUND;
    search->is_partial = true;
    search->detail = ow_format("found, but the rest of the list was not read: %s", detail);
    free(detail);
}

static void stop_at_end(struct search *search)
{
    size_t count = json_array_size(search->matches);
    search->finding = count > 0 ? OW_LOOKUP_FOUND : OW_LOOKUP_NO_MATCH;
    search->detail =
        count > 1 ? ow_format("%zu matches", count) : ow_copy(count > 0 ? "one match" : "no match");
}

/* A list that grows while it is read pushes items onto the next page, where they show again. */
static bool was_on_earlier_page(struct search *search, const json_t *item)
{
    struct ow_hex digest = ow_sha256_of_json(item);
    const json_t *page = json_object_get(search->first_seen, digest.text);
    if (page)
        return (size_t)json_integer_value(page) < search->page;
    json_object_set_new(search->first_seen, digest.text, json_integer((json_int_t)search->page));
    return false;
}

static void consider(struct search *search, const struct ow_answer *answer, const json_t *item)
{
    if (ow_conditions_unmet(search->conditions, item))
        return;
    struct ow_error err;
    json_t *result = ow_answer_result(answer, item, search->lookup->result, &err);
    if (!result) {
        ow_fail(&err, OW_INVALID, "an item matches, but %s", err.message);
        search->finding = OW_LOOKUP_FAILED;
        search->detail = ow_answer_detail(answer, err.message);
    } else if (json_array_size(search->matches) == MATCHES_MAX) {
        stop_early(search, OW_LOOKUP_FAILED, ow_format("more than %d items match", MATCHES_MAX));
    } else if (!was_on_earlier_page(search, json_object_size(result) > 0 ? result : item)) {
        json_array_append(search->matches, result);
    }
    json_decref(result);
}

/* XML writes an empty list as an element that holds nothing. */
static bool is_list(const struct ow_answer *answer, const json_t *value)
{
    const char *text = answer->reading.is_xml ? json_string_value(value) : NULL;
    return json_is_array(value) || (text && !text[strspn(text, " \t\r\n")]);
}

static enum ow_code count_items(struct search *search, const json_t *list, struct ow_error *err)
{
    const struct ow_paging *paging = &search->lookup->paging;
    if (paging->kind == OW_PAGING_NONE || json_array_size(list) == 0)
        return OW_OK;
    struct ow_hex digest = ow_sha256_of_json(list);
    if (ow_same(digest.text, search->page_before.text) &&
        !(search->page == 2 && ow_paging_rereads_first(paging)))
        return ow_fail(err, OW_INVALID,
                       "the pages go round in a loop: the service ignores \"%s\" of `paging`",
                       paging->parameter);
    search->page_before = digest;
    search->item_count += json_array_size(list);
    for (size_t i = 0; paging->total && i < json_array_size(list); i++)
        search->new_item_count += !was_on_earlier_page(search, json_array_get(list, i));
    return OW_OK;
}

static enum ow_code read_items(struct search *search, const struct ow_answer *answer,
                               const json_t *body, struct ow_error *err)
{
    const char *items = search->lookup->items;
    if (!items) {
        consider(search, answer, body);
        return OW_OK;
    }
    const json_t *list = ow_json_pointer(body, items);
    if (!is_list(answer, list))
        return ow_fail(err, OW_INVALID, "the answer has no list at \"%s\"", items);
    if (count_items(search, list, err) != OW_OK)
        return err->code;
    for (size_t i = 0; i < json_array_size(list) && !search->detail; i++)
        consider(search, answer, json_array_get(list, i));
    return OW_OK;
}

/* Whether this request was made before. */
static bool note_visit(struct search *search)
{
    struct ow_hex digest = ow_sha256_of_json(search->request);
    bool was_visited = json_object_get(search->visited, digest.text) != NULL;
    json_object_set_new(search->visited, digest.text, json_true());
    return was_visited;
}

static enum ow_code turn_page(struct search *search, const struct ow_answer *answer,
                              const json_t *body, struct ow_error *err)
{
    const struct ow_list_page page = {
        search->first_request, search->request,       answer, body, search->page,
        search->item_count,    search->new_item_count};
    json_t *next = NULL;
    if (ow_paging_next(search->lookup, &page, &next, err) != OW_OK)
        return err->code;
    const char *sign = next ? NULL : ow_paging_sign_of_more(search->lookup, &page);
    if (sign)
        return ow_fail(err, OW_INVALID,
                       "`paging` finds no next page, but the answer's \"%.40s\" tells of one",
                       sign);
    if (!next || search->page == search->lookup->pages_max) {
        json_decref(next);
        stop_at_end(search);
        return OW_OK;
    }
    json_decref(search->request);
    search->request = next;
    if (note_visit(search))
        return ow_fail(err, OW_INVALID, "the pages go round in a loop");
    if (search->page == PAGES_MAX)
        return ow_fail(err, OW_TOO_LARGE, "the list has more than %d pages", PAGES_MAX);
    return OW_OK;
}

static enum ow_code read_body(struct search *search, const struct ow_answer *answer,
                              struct ow_error *err)
{
    /* Else, that it answers is all that was asked. */
    bool needs_body = search->lookup->items || json_object_size(search->conditions) > 0 ||
                      ow_result_reads_body(search->lookup->result);
    json_t *body = needs_body ? ow_answer_json(answer, err) : json_null();
    if (!body)
        return OW_INVALID;
    enum ow_code code = read_items(search, answer, body, err);
    if (code == OW_OK && !search->detail)
        code = turn_page(search, answer, body, err);
    json_decref(body);
    return code;
}

static enum ow_finding judge_failure(const struct search *search, const struct ow_answer *answer)
{
    if (answer->verdict == OW_VERDICT_DENIED)
        return OW_LOOKUP_DENIED;
    bool is_absent = answer->ending == OW_WHOLE && answer->status == OW_HTTP_NOT_FOUND &&
                     !answer->rule && !search->lookup->items && search->page == 1;
    return is_absent ? OW_LOOKUP_NO_MATCH : OW_LOOKUP_FAILED;
}

static void read_page(void *context, const struct ow_answer *answer)
{
    struct search *search = context;
    struct ow_error err;
    const char *blind = ow_conditions_unmeetable(search->conditions);
    if (blind) {
        stop_early(search, OW_LOOKUP_FAILED,
                   ow_format("no item could match, since the condition on \"%s\" is empty", blind));
    } else if (!ow_answer_is_success(answer)) {
        stop_early(search, judge_failure(search, answer), ow_answer_failure(answer));
        search->retry_after_ms =
            search->finding == OW_LOOKUP_FAILED ? ow_answer_wait_ms(answer) : 0;
    } else if (read_body(search, answer, &err) != OW_OK) {
        search->is_misread = true;
        stop_early(search, OW_LOOKUP_FAILED, ow_answer_detail(answer, err.message));
    }
}

static void drop(void *context)
{
    struct search *search = context;
    json_decref(search->first_request);
    json_decref(search->request);
    json_decref(search->conditions);
    json_decref(search->visited);
    json_decref(search->first_seen);
    json_decref(search->matches);
    free(search->key);
    free(search->detail);
    free(search);
}

static void go_on(void *context)
{
    static const struct ow_answer_reader reader = {read_page, go_on, drop};
    struct search *search = context;
    if (search->detail) {
        struct ow_sighting sighting = {
            .finding = search->finding,
            .detail = search->detail,
            .matches = search->finding == OW_LOOKUP_FOUND ? search->matches : NULL,
            .pages = search->page,
            .is_partial = search->is_partial,
            .is_misread = search->is_misread,
            .retry_after_ms = search->retry_after_ms,
        };
        search->done(search->context, &sighting);
        drop(search);
        return;
    }
    search->page++;
    struct ow_request request = {
        .purpose = OW_TO_READ,
        .call = &search->lookup->call,
        .fields = search->request,
        .key = search->key,
        .deadline_at = ow_now() + search->lookup->call.timeout_ms,
    };
    ow_exchange_start(search->routes, &request, &reader, search);
}

void ow_routes_look(struct ow_routes *routes, const struct ow_lookup *lookup,
                    const struct ow_question *question, ow_looked *done, void *context)
{
    struct search *search = ow_alloc(1, sizeof *search);
    *search = (struct search){
        .routes = routes,
        .lookup = lookup,
        .first_request = ow_paging_first(lookup, question->request, question->created_at),
        .conditions = json_deep_copy(question->conditions),
        .key = ow_copy(question->key),
        .visited = json_object(),
        .first_seen = json_object(),
        .matches = json_array(),
        .done = done,
        .context = context,
    };
    search->request = json_incref(search->first_request);
    note_visit(search);
    go_on(search);
}
