/* Each subject of an article intent, as its current operation shows it. A subject has its place in
 * the list where its newest operation is, so a page needs no index of its own. */
#include <inttypes.h>

#include "base/json.h"
#include "engine/transactions/audit.h"
#include "engine/transactions/subject.h"
#include "engine/views/paging.h"

/* The newest operations of all article intents that `page` selects. */
static enum ow_code newest_of_articles(struct ow_transaction *tx, const struct ow_selection *page,
                                       struct ow_serials *out, struct ow_error *err)
{
    for (size_t d = 0; d < tx->config->destination_count; d++) {
        const struct ow_destination *destination = &tx->config->destinations[d];
        if (page->destination && !ow_same(page->destination, destination->name))
            continue;
        for (size_t i = 0; i < destination->intent_count; i++) {
            struct ow_selection own = *page;
            struct ow_serials serials = {0};
            own.destination = destination->name;
            own.intent = destination->intents[i].name;
            if (destination->intents[i].article && !destination->intents[i].base &&
                ow_store_browse(tx->store, &own, &serials, err) != OW_OK)
                return err->code;
            for (size_t j = 0; j < serials.count; j++)
                ow_serials_add(out, serials.values[j]);
            free(serials.values);
        }
    }
    ow_serials_keep_newest(out, page->limit);
    return OW_OK;
}

/* NULL if it was never checked. */
static json_t *last_check_of(const struct ow_operation *operation, int64_t audited_at)
{
    const struct ow_facts *facts = &operation->facts;
    int64_t at = facts->passed_at; /* All that pruning leaves. */
    for (size_t i = 0; i < facts->length; i++)
        if (operation->evidence[i].kind == OW_ENTRY_CHECKS)
            at = operation->evidence[i].at;
    if (!at)
        return NULL;
    json_t *failed = json_array();
    for (size_t i = 0; i < json_array_size(facts->checks); i++) {
        const json_t *check = json_array_get(facts->checks, i);
        if (!json_is_true(json_object_get(check, "ok")))
            json_array_append(failed, json_object_get(check, "name"));
    }
    return json_pack("{ss sb so}", "at", ow_time_format(ow_later(at, audited_at)).text, "ok",
                     json_array_size(failed) == 0 && !facts->has_lapsed, "failed", failed);
}

static json_t *brief_of(const struct ow_operation *operation)
{
    return json_pack("{ss ss ss}", "id", operation->identity.id, "caller",
                     operation->identity.caller, "state",
                     ow_state_names[ow_facts_state(&operation->facts)]);
}

static enum ow_code add_article(struct ow_transaction *tx, const struct ow_selection *on_subject,
                                struct ow_operation *newest, json_t *articles, struct ow_error *err)
{
    struct ow_operation *published = NULL;
    json_t *content = NULL;
    enum ow_code code = ow_subject_newest_published(tx->store, *on_subject, &published, err);
    const struct ow_operation *current = published ? published : newest;
    const struct ow_facts *facts = &current->facts;
    /* It was renamed or released; or it is a new slug that its renaming never reached. */
    if (!published && (facts->released || (ow_facts_formerly(facts) && facts->ended)))
        return code;
    bool is_withdrawn = published && ow_facts_withdraw(facts);
    const char *title = ow_json_text(facts->about, "title");
    if (code == OW_OK && !title) /* An earlier release has accepted it. */
        code = ow_store_content(tx->store, current->serial, &content, err);
    int64_t audited_at = 0;
    if (code == OW_OK)
        code = ow_audit_last_at(tx->store, current, &audited_at, err);
    ow_view_catch_up(tx, newest);
    bool is_pending = newest->serial != current->serial && ow_facts_open(&newest->facts);
    json_t *result = ow_facts_result(facts);
    json_t *article = json_pack(
        "{ss ss ss ss* ss* sb sb ss so* so*}", "destination", on_subject->destination, "intent",
        on_subject->intent, "subject", on_subject->subject, "title",
        title ? title : ow_json_text(content, "title"), "url", ow_json_text(result, "url"),
        "complete", facts->complete && !facts->has_lapsed, "published", published && !is_withdrawn,
        "created_at", ow_time_format(facts->created_at).text, "last_check",
        last_check_of(current, audited_at), "pending", is_pending ? brief_of(newest) : NULL);
    json_object_update_new(article, brief_of(current));
    json_object_set_new(article, "unpublished", json_boolean(is_withdrawn));
    json_object_set_new(article, "lapsed", json_boolean(facts->has_lapsed));
    json_object_set_new(article, "scheduled", json_boolean(ow_facts_scheduled(facts)));
    json_array_append_new(articles, article);
    json_decref(result);
    json_decref(content);
    ow_operation_free(published);
    return code;
}

/* Adds the operation's article, unless that has a newer operation. */
static enum ow_code consider(struct ow_transaction *tx, const char *caller, int64_t serial,
                             json_t *articles, struct ow_error *err)
{
    struct ow_operation *operation = NULL;
    struct ow_serials newest = {0};
    if (ow_store_load(tx->store, serial, &operation, err) != OW_OK)
        return err->code;
    struct ow_selection on_subject = ow_on_subject(&operation->identity, 0);
    on_subject.caller = caller;
    on_subject.limit = 1;
    enum ow_code code =
        *on_subject.subject ? ow_store_select(tx->store, &on_subject, &newest, err) : OW_OK;
    if (newest.count > 0 && newest.values[0] == serial)
        code = add_article(tx, &on_subject, operation, articles, err);
    free(newest.values);
    ow_operation_free(operation);
    return code;
}

enum ow_code ow_view_articles(struct ow_transaction *tx, struct ow_query *query,
                              struct ow_error *err)
{
    struct ow_selection page = {0};
    if (ow_filter_read(query, &page, err) != OW_OK)
        return err->code;
    json_t *articles = json_array();
    tx->document = json_pack("{so sn}", "articles", articles, "next");
    size_t wanted = page.limit++; /* One more shows whether there is a next page. */
    int64_t last_shown = 0;
    enum ow_code code = OW_OK;
    for (bool has_more = true; code == OW_OK && has_more && json_array_size(articles) <= wanted;) {
        struct ow_serials serials = {0};
        code = newest_of_articles(tx, &page, &serials, err);
        has_more = serials.count == page.limit;
        for (size_t i = 0;
             code == OW_OK && i < serials.count && json_array_size(articles) <= wanted; i++) {
            page.before_serial = serials.values[i];
            if (json_array_size(articles) < wanted)
                last_shown = page.before_serial;
            code = consider(tx, page.caller, page.before_serial, articles, err);
        }
        free(serials.values);
    }
    if (json_array_remove(articles, wanted) == 0)
        json_object_set_new(tx->document, "next", json_sprintf("%" PRId64, last_shown));
    return code;
}

bool ow_article_is_auditable(const json_t *article)
{
    return json_is_true(json_object_get(article, "complete")) ||
           json_is_true(json_object_get(article, "lapsed"));
}
