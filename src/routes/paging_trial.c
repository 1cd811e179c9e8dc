/* Tries a lookup's paging before an operation depends on it. */
#include "routes/paging.h"
#include "routes/routes.h"

enum { PAGES_TRIED = 2 };

struct trial {
    struct ow_lookup lookup;
    ow_answered *done;
    void *context;
};

static void on_looked(void *context, const struct ow_sighting *sighting)
{
    struct trial *trial = context;
    char *detail = NULL;
    if (sighting->is_misread)
        detail = ow_copy(sighting->detail);
    else if (sighting->finding != OW_LOOKUP_NO_MATCH)
        detail = ow_format("not tried past request %zu: %s", sighting->pages, sighting->detail);
    else if (sighting->pages < trial->lookup.pages_max)
        detail = ow_copy("the list ends on its first page, so no second was tried");
    else
        detail = ow_copy("two pages were read");
    trial->done(trial->context, !sighting->is_misread, detail);
    free(detail);
    free(trial);
}

void ow_routes_try_paging(struct ow_routes *routes, const struct ow_lookup *lookup,
                          const json_t *request, ow_answered *done, void *context)
{
    struct trial *trial = ow_alloc(1, sizeof *trial);
    *trial = (struct trial){*lookup, done, context};
    trial->lookup.pages_max = (size_t)PAGES_TRIED + ow_paging_rereads_first(&lookup->paging);
    /* A stranger's item need not have the fields of `result`, so none may match. */
    json_t *conditions = json_pack("{s{sb}}", "", "present", false);
    ow_routes_look(routes, &trial->lookup, &(struct ow_question){request, conditions, "", 0},
                   on_looked, trial);
    json_decref(conditions);
}
