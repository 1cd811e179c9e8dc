/* What a request goes through, besides the usual, if its content is an article. A new one takes two
 * transactions, and between them a task inspects it. */
#pragma once

#include "article/values.h"
#include "engine/transactions/transaction.h"

/* It owns all but `intent` and `terms`. */
struct ow_admission {
    const struct ow_intent *intent;
    const struct ow_article_terms *terms;
    json_t *source;     /* See article/source/article.h. Only that of a file has `slug_from`. */
    struct ow_hex path; /* The digest of the source's; "" if it has none. */
    json_t *content;    /* From ow_article_content(). */
    struct ow_error content_fault;
    json_t *parts; /* The bytes that came with the request. */

    char *subject;           /* If it was chosen here. */
    bool keeps_name;         /* That is the file's name, although it has another slug by now. */
    int64_t pruned_namesake; /* The serial of one that may be this article under that name; or 0. */

    json_t *task;     /* The inspection. */
    json_t *findings; /* Its answer. */
    json_t *files;    /* From ow_article_files(), once there are findings. */
};

/* Makes one if the request needs it, and takes the files out of `*content`. `source` may be NULL.
 */
enum ow_code ow_admission_begin(const struct ow_intent *intent, const json_t *source,
                                json_t **content, struct ow_admission **out, struct ow_error *err);
void ow_admission_free(struct ow_admission *admission); /* Accepts NULL. */

/* Refuses what the front matter, or the intent's templates, stand against. */
enum ow_code ow_admission_vet(const struct ow_admission *admission,
                              const struct ow_identity *identity, struct ow_error *err);

/* Whether it is a draft, or has a date for which its destination cannot wait. */
bool ow_admission_is_held_back(const struct ow_admission *admission, const char *subject);

/* Ends the first transaction: prepares the inspection. */
enum ow_code ow_admission_plan(struct ow_transaction *tx, struct ow_admission *admission,
                               const struct ow_identity *identity, struct ow_error *err);

/* Keeps the inspection's `output`, or refuses the article. Without one, `failure` says why. */
enum ow_code ow_admission_inspected(struct ow_admission *admission, json_t *output,
                                    const char *failure, struct ow_error *err);

/* Gives the entry that accepts it its `items`, and a new `about`. */
void ow_admission_describe(struct ow_admission *admission, const char *subject,
                           struct ow_entry *accepted);

/* Stores the files that came with it, and which uploads are gone. */
enum ow_code ow_admission_keep(const struct ow_admission *admission, struct ow_store *store,
                               const struct ow_identity *identity, struct ow_error *err);
