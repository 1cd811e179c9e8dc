#include "article/preview/request.h"

#include "article/files.h"
#include "article/media.h"
#include "article/meta.h"
#include "article/values.h"
#include "base/base64.h"
#include "base/json.h"
#include "base/limits.h"

struct gathering {
    ow_part_reader *read;
    void *context;
    json_t *pictures;
    size_t room;
};

static enum ow_code add_picture(struct gathering *it, const char *name, const json_t *digest,
                                struct ow_error *err)
{
    struct ow_text bytes = {0};
    enum ow_code code = OW_OK;
    size_t count = ow_part_count(digest);
    bool is_whole = count > 0 && it->room > (count - 1) * OW_PART_BYTES_MAX;
    for (size_t i = 0; is_whole && i < count; i++) {
        struct ow_text part = {0};
        code = it->read(it->context, ow_part_of(digest, i), &part, err);
        is_whole = code == OW_OK && part.length > 0;
        ow_text_add_bytes(&bytes, ow_text_string(&part), part.length);
        ow_text_free(&part);
    }
    struct ow_text url = {0};
    ow_text_printf(&url, "data:%s;base64,", ow_media_type(name));
    ow_text_add_base64(&url, ow_text_string(&bytes), bytes.length);
    if (is_whole && url.length <= it->room)
        ow_json_set_text(it->pictures, name, url.bytes);
    it->room -= url.length < it->room ? url.length : it->room;
    ow_text_free(&url);
    ow_text_free(&bytes);
    return code;
}

enum ow_code ow_preview_request(json_t *content, const json_t *names, ow_part_reader *read,
                                void *context, json_t **out, struct ow_error *err)
{
    json_t *article = NULL;
    *out = NULL;
    if (!ow_json_text(content, "markdown"))
        return ow_fail(err, OW_NOT_FOUND,
                       "there is no article to show: the content has no "
                       "`markdown`, or is no longer kept");
    if (ow_article_content(content, NULL, &article, err) != OW_OK)
        return err->code;
    struct gathering it = {read, context, json_object(), OW_PREVIEW_PICTURE_BYTES_MAX};
    json_t *files = ow_files_by_name(json_object_get(article, "files"));
    json_t *meta = json_object_get(article, "meta");
    enum ow_code code = OW_OK;
    const char *name = NULL;
    const json_t *digest = NULL;
    json_object_foreach (files, name, digest) {
        const char *type = ow_media_type(name);
        if (code == OW_OK && type && ow_starts_with(type, "image/") &&
            (!names || ow_json_lists(names, name)))
            code = add_picture(&it, name, digest, err);
    }
    if (code == OW_OK)
        *out = json_pack("{ss sO sO* sO* sO* sO sI}", "task", "preview", "markdown",
                         json_object_get(article, "markdown"), "title",
                         json_object_get(article, "title"), "excerpt",
                         ow_meta_facet(meta, OW_FACET_EXCERPT).value, "cover",
                         ow_meta_facet(meta, OW_FACET_COVER).value, "pictures", it.pictures, "room",
                         (json_int_t)OW_PREVIEW_PICTURE_BYTES_MAX);
    json_decref(it.pictures);
    json_decref(files);
    json_decref(article);
    return code;
}
