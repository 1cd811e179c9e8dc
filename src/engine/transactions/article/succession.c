#include "engine/transactions/article/succession.h"

#include <string.h>

#include "article/source/front_matter.h"
#include "article/source/slug.h"
#include "base/json.h"
#include "core/hold.h"
#include "engine/transactions/subject.h"

#define CREATED "It created the article"

enum { TITLE_BYTES_MAX = 200, COPIES_MAX = 20 };

/* The newest operation that has touched a subject since it was last released. */
struct holder {
    struct ow_operation *operation; /* NULL if there is none. */
    json_t *content;                /* As it was given; no object once it is pruned. */
};

static enum ow_code find_holder(struct ow_store *store, struct ow_selection selection,
                                struct holder *out, struct ow_error *err)
{
    *out = (struct holder){0};
    selection.marks = OW_MARK_OCCUPIES | OW_MARK_TOUCHED;
    if (ow_store_newest(store, selection, &out->operation, err) != OW_OK)
        return err->code;
    return out->operation ? ow_store_content(store, out->operation->serial, &out->content, err)
                          : OW_OK;
}

static void holder_free(struct holder *holder)
{
    ow_operation_free(holder->operation);
    json_decref(holder->content);
}

/* A new set of a text's lines; `*bytes` is their length. */
static json_t *lines_of(const char *text, size_t *bytes)
{
    json_t *lines = json_object();
    for (size_t length = 0; text && *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        *bytes += json_object_getn(lines, text, length) ? 0 : length;
        json_object_setn_new_nocheck(lines, text, length, json_null());
    }
    return lines;
}

/* The parts of a series, such as 2025/notes.md and 2026/notes.md, may differ only in their dates.
 */
static bool have_one_heading(const json_t *one, const json_t *other)
{
    const char *own_date = ow_json_text(json_object_get(one, "meta"), "date");
    const char *other_date = ow_json_text(json_object_get(other, "meta"), "date");
    return json_equal(json_object_get(one, "title"), json_object_get(other, "title")) &&
           (!own_date || !other_date || ow_same(own_date, other_date));
}

/* Two versions of one article have their heading in common, or half of the shorter text. */
static bool are_alike(const json_t *one, const json_t *other)
{
    size_t own_bytes = 0;
    size_t other_bytes = 0;
    size_t shared_bytes = 0;
    json_t *own = lines_of(ow_json_text(one, "markdown"), &own_bytes);
    json_t *others = lines_of(ow_json_text(other, "markdown"), &other_bytes);
    const char *line = NULL;
    const json_t *unused = NULL;
    json_object_foreach (own, line, unused)
        shared_bytes += json_object_get(others, line) ? strlen(line) : 0;
    json_decref(own);
    json_decref(others);
    return have_one_heading(one, other) ||
           (shared_bytes > 0 &&
            2 * shared_bytes >= (own_bytes < other_bytes ? own_bytes : other_bytes));
}

/* Release 0.1 named a file's article after the file even if that was a bundle's index.md, or had a
 * slug in JSON front matter. It did not record which file that was. */
static bool was_named_after_file(const struct ow_admission *admission, const struct holder *holder)
{
    const json_t *about = holder->operation->facts.about;
    const char *markdown = ow_json_text(holder->content, "markdown");
    if (json_object_get(about, "line"))
        return json_object_get(about, "keeps_name") &&
               (ow_same(ow_json_text(about, "path"), admission->path.text) ||
                are_alike(admission->content, holder->content));
    bool could_be = ow_same(ow_json_text(admission->source, "slug_from"), "folder") ||
                    (markdown && ow_starts_with_front_matter(markdown));
    return could_be && are_alike(admission->content, holder->content);
}

static enum ow_code keep_file_name(struct ow_admission *admission, struct ow_store *store,
                                   const struct ow_identity *identity, const char *name,
                                   struct ow_error *err)
{
    struct ow_selection selection = ow_on_subject(identity, 0);
    struct holder own = {0};
    struct holder named = {0};
    enum ow_code code = find_holder(store, selection, &own, err);
    selection.subject = name;
    if (code == OW_OK && !own.operation)
        code = find_holder(store, selection, &named, err);
    if (code == OW_OK && named.operation) {
        admission->keeps_name = was_named_after_file(admission, &named);
        if (named.operation->facts.is_pruned && !admission->keeps_name &&
            ow_same(name, OW_BUNDLE_SLUG))
            admission->pruned_namesake = named.operation->serial;
    }
    holder_free(&own);
    holder_free(&named);
    return code;
}

enum ow_code ow_succession_choose_subject(struct ow_admission *admission, struct ow_store *store,
                                          struct ow_identity *identity,
                                          const struct ow_operation *known, struct ow_error *err)
{
    const char *from = ow_json_text(admission->source, "slug_from");
    if (!from || ow_same(from, "option"))
        return OW_OK;
    char *name = ow_slug_from_path(ow_json_text(admission->source, "name"));
    free(admission->subject);
    identity->subject = admission->subject =
        ow_slug_for(&admission->terms->slug, identity->subject);
    enum ow_code code = OW_OK;
    admission->keeps_name = known && ow_same(known->identity.subject, name);
    if (!known && *name && !ow_same(from, "file") && !ow_same(name, identity->subject))
        code = keep_file_name(admission, store, identity, name, err);
    if (admission->keeps_name) {
        free(admission->subject);
        identity->subject = admission->subject = ow_copy(name);
    }
    free(name);
    return code;
}

static char *title_of(const json_t *given)
{
    json_t *content = NULL;
    (void)ow_article_content((json_t *)given, NULL, &content, &(struct ow_error){0});
    const char *title = ow_json_text(content, "title");
    char *shown = title ? ow_excerpt(title, strlen(title), TITLE_BYTES_MAX) : NULL;
    json_decref(content);
    return shown;
}

/* A new operation, on its way in. */
struct candidate {
    struct ow_transaction *tx;
    const struct ow_admission *admission;
    const struct ow_operation *operation;
};

/* `reason` is taken. */
static enum ow_code hold(const struct candidate *it, const struct ow_operation *other, char *reason,
                         struct ow_error *err)
{
    enum ow_code code = OW_OK;
    if (!ow_says_it_differs(it->operation, other)) {
        ow_name_holder(it->tx, it->operation->identity.caller, other);
        const char *name = ow_json_text(it->tx->document, "held_by");
        code = ow_fail(err, OW_HELD,
                       "held, and nothing was sent: %s, ask again with distinct_from [\"%s\"], or "
                       "on the command line --distinct-from %s",
                       reason, name, name);
    }
    free(reason);
    return code;
}

static enum ow_code check_overwriting(const struct candidate *it, const struct holder *holder,
                                      struct ow_error *err)
{
    const struct ow_admission *admission = it->admission;
    const char *from = ow_json_text(admission->source, "slug_from");
    const json_t *about = holder->operation->facts.about;
    const char *path = ow_json_text(about, "path");
    bool is_by_chance = ow_same(from, "file") || ow_same(from, "folder");
    if (!is_by_chance || !path || ow_same(path, admission->path.text) ||
        !json_is_object(holder->content) || are_alike(admission->content, holder->content))
        return OW_OK;
    char *title = title_of(holder->content);
    char *reason = ow_format("%.200s:1: its name gives the slug %s, which \"%s\" has, from another "
                             "file. Give this one its own with --slug. To replace that article",
                             ow_json_text(admission->source, "name"),
                             holder->operation->identity.subject, title);
    free(title);
    return hold(it, holder->operation, reason, err);
}

static enum ow_code check_copy(const struct candidate *it, const struct ow_operation *other,
                               struct ow_error *err)
{
    struct ow_operation *newer = NULL;
    if (ow_hold_as_copy(it->operation, other, it->admission->intent) == OW_HOLD_NONE)
        return OW_OK;
    enum ow_code code =
        ow_subject_replacement(it->tx->store, other, it->admission->intent, &newer, err);
    if (code == OW_OK && !newer)
        code = hold(it, other,
                    ow_format("the same article has the slug %.200s already. To correct it, use "
                              "that slug. To have it twice",
                              other->identity.subject),
                    err);
    ow_operation_free(newer);
    return code;
}

static enum ow_code check_creating(const struct candidate *it, struct ow_error *err)
{
    const struct ow_admission *admission = it->admission;
    struct ow_store *store = it->tx->store;
    const struct ow_identity *identity = &it->operation->identity;
    const struct ow_selection identical = {.destination = identity->destination,
                                           .intent = identity->intent,
                                           .version = identity->version,
                                           .limit = COPIES_MAX};
    struct ow_serials serials = {0};
    enum ow_code code = ow_store_select(store, &identical, &serials, err);
    if (admission->pruned_namesake)
        ow_serials_add(&serials, admission->pruned_namesake);
    for (size_t i = 0; code == OW_OK && i < serials.count; i++) {
        struct ow_operation *other = NULL;
        code = ow_store_load(store, serials.values[i], &other, err);
        if (other && other->serial == admission->pruned_namesake)
            code = hold(it, other,
                        ow_copy("this may be the article with the slug " OW_BUNDLE_SLUG
                                ", whose text was pruned. If so, give --slug " OW_BUNDLE_SLUG
                                ". If not"),
                        err);
        else if (other)
            code = check_copy(it, other, err);
        ow_operation_free(other);
    }
    free(serials.values);
    return code;
}

enum ow_code ow_succession_admit(struct ow_transaction *tx, const struct ow_admission *admission,
                                 const struct ow_operation *operation, struct ow_error *err)
{
    const struct candidate it = {tx, admission, operation};
    if (admission->intent->per_subject != OW_PER_SUBJECT_LATEST || admission->intent->renames)
        return OW_OK;
    struct holder holder;
    enum ow_code code =
        find_holder(tx->store, ow_on_subject(&operation->identity, 0), &holder, err);
    if (code == OW_OK)
        code = holder.operation ? check_overwriting(&it, &holder, err) : check_creating(&it, err);
    holder_free(&holder);
    return code;
}

static json_t *say_replaced(const char *title)
{
    return title ? json_sprintf("It replaced \"%s\"", title)
                 : json_string("It replaced an earlier version");
}

enum ow_code ow_succession_describe(struct ow_store *store, const struct ow_operation *operation,
                                    json_t **about, struct ow_error *err)
{
    const struct ow_identity *identity = &operation->identity;
    const char *from = ow_facts_formerly(&operation->facts);
    if (from) {
        *about = json_pack("{ss+}", "change", "It moved the article from ", from);
        return OW_OK;
    }
    struct ow_operation *earlier = NULL;
    json_t *content = NULL;
    json_t *memory = NULL;
    enum ow_code code =
        ow_subject_newest_published(store, ow_on_subject(identity, 0), &earlier, err);
    if (code == OW_OK && earlier)
        code = ow_store_content(store, earlier->serial, &content, err);
    else if (code == OW_OK)
        code = ow_store_subject(
            store, &(struct ow_subject){identity->destination, identity->intent, identity->subject},
            &memory, err);
    char *title = title_of(earlier ? content : memory);
    *about = json_pack(
        "{so}", "change",
        earlier && ow_facts_withdraw(&earlier->facts) ? json_string("It brought the article back")
        : earlier || title || json_object_get(memory, "adopted") ? say_replaced(title)
                                                                 : json_string(CREATED));
    free(title);
    json_decref(memory);
    json_decref(content);
    ow_operation_free(earlier);
    return code;
}

bool ow_succession_creates(const json_t *about)
{
    return ow_same(ow_json_text(about, "change"), CREATED);
}

json_t *ow_succession_overwrote(const struct ow_facts *facts, const char *text)
{
    if (!ow_succession_creates(facts->about))
        return NULL;
    json_t *content = json_pack("{ss}", "markdown", text);
    char *title = title_of(content);
    json_t *change = say_replaced(title);
    free(title);
    json_decref(content);
    return change;
}
