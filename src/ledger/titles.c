/* Finding words in titles. They have no index: a title is in its operation's first entry. */
#include <string.h>
#include <utf8proc.h>

#include "base/json.h"
#include "ledger/matching.h"

#define LITE_LISTED "IN (SELECT value FROM json_each('[' || ?1 || ']'))"
#define PG_LISTED "= ANY (string_to_array(?1, ',')::bigint[])"
#define TITLED(D) \
    "SELECT place, entry FROM evidence WHERE place " D##_LISTED " AND entry LIKE '%\"title\":%'"

/* Without letter case or accents; NULL if it is no UTF-8. The caller frees it. */
static char *plain(const char *text)
{
    utf8proc_uint8_t *mapped = NULL;
    utf8proc_map((const utf8proc_uint8_t *)text, 0, &mapped,
                 UTF8PROC_NULLTERM | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD |
                     UTF8PROC_STRIPMARK | UTF8PROC_LUMP);
    return (char *)mapped;
}

static bool has_words(const char *title, const char *plain_words)
{
    char *text = title ? plain(title) : NULL;
    bool has_all = text != NULL;
    for (const char *word = plain_words; has_all && *word;) {
        size_t length = strcspn(word, " ");
        has_all = memmem(text, strlen(text), word, length) != NULL;
        word += length + strspn(word + length, " ");
    }
    free(text);
    return has_all;
}

enum ow_code ow_store_search_titles(struct ow_store *store, struct ow_serials serials,
                                    const char *words, struct ow_serials *out, struct ow_error *err)
{
    struct ow_text places = {0};
    for (size_t i = 0; i < serials.count; i++) {
        ow_text_add(&places, i > 0 ? "," : "");
        ow_text_add_integer(&places, serials.values[i] * OW_ENTRIES_MAX);
    }
    char *sought = plain(words);
    struct ow_rows *rows =
        ow_sql_query(store, SQL_FOR(store, TITLED), OW_VALUES(OW_TEXT(ow_text_string(&places))));
    while (sought && ow_rows_next(rows)) {
        const char *text = ow_rows_text(rows, 1);
        json_t *entry = NULL;
        (void)ow_json_parse(text, strlen(text), &entry, &(struct ow_error){0});
        if (has_words(ow_json_text(json_object_get(entry, "about"), "title"), sought))
            ow_serials_add(out, ow_rows_number(rows, 0) / OW_ENTRIES_MAX);
        json_decref(entry);
    }
    enum ow_code code = ow_rows_end(rows, err);
    free(sought);
    ow_text_free(&places);
    return code;
}
