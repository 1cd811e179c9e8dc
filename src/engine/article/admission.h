/* What a request goes through, besides the usual, if its content is an article. A new one takes two
 * trips to the ledger, and between them a task inspects it. */
#pragma once

#include "article/values.h"
#include "engine/job.h"

/* It is its job's `context`, and owns all but `job` and `terms`. */
struct ow_admission {
    STAILQ_ENTRY(ow_admission) link;
    struct ow_job *job;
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

/* Gives the job an admission if it needs one, and takes the files out of its content. */
enum ow_code ow_admission_begin(struct ow_job *job, struct ow_error *err);

/* Refuses what the front matter, or the intent's templates, stand against. */
enum ow_code ow_admission_vet(const struct ow_admission *admission,
                              const struct ow_identity *identity, struct ow_error *err);

/* Ends the first trip: prepares the inspection. */
enum ow_code ow_admission_plan(struct ow_admission *admission, struct ow_store *store,
                               const struct ow_identity *identity, struct ow_error *err);

/* On the loop: suspends the job until it is inspected. */
void ow_admission_inspect(struct ow_admission *admission);

/* Gives the entry that accepts it its `items`, and a new `about`. */
void ow_admission_describe(struct ow_admission *admission, const char *subject,
                           struct ow_entry *accepted);

/* The last refusals, and then the first writes: the files that came with it, and which uploads are
 * gone. */
enum ow_code ow_admission_admit(const struct ow_admission *admission, struct ow_store *store,
                                struct ow_error *err);
enum ow_code ow_admission_keep(const struct ow_admission *admission, struct ow_store *store,
                               struct ow_error *err);
