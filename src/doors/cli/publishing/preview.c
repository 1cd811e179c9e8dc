#include "doors/cli/publishing/preview.h"

#include <string.h>

#include "article/child.h"
#include "article/preview/page.h"
#include "article/preview/request.h"
#include "article/source/attachments.h"
#include "base/file.h"
#include "base/json.h"
#include "base/json_write.h"
#include "doors/cli/browser.h"

static enum ow_code read_part(void *parts, const char *digest, struct ow_text *bytes,
                              struct ow_error *err)
{
    return ow_attachment_read_part(parts, digest, bytes, err);
}

static json_t *render_in_child(const char *task)
{
    json_t *parsed = NULL;
    (void)ow_json_parse(task, strlen(task), &parsed, &(struct ow_error){0});
    return ow_preview(parsed);
}

static enum ow_code render(const struct ow_article *article, json_t **page, struct ow_error *err)
{
    json_t *task = NULL;
    if (ow_preview_request(article->content, NULL, read_part, article->parts, &task, err) != OW_OK)
        return err->code;
    char *text = ow_json_write(task);
    enum ow_code code = ow_parse_in_child(render_in_child, text, page, err);
    if (code == OW_OK && !ow_json_text(*page, "html"))
        code = ow_fail(err, OW_TOO_LARGE, "%s", ow_shown(*page, "error"));
    free(text);
    json_decref(task);
    return code == OW_OK
               ? OW_OK
               : ow_fail(err, code, "%s: %s", ow_json_text(article->source, "name"), err->message);
}

static void show_path(const struct ow_cli *cli, const char *path)
{
    json_t *answer = json_pack("{ss}", "preview", path);
    if (cli->wants_json && answer)
        ow_print_json(&cli->out, answer);
    else
        ow_print_line(&cli->out, OW_PLAIN, "%s", path);
    json_decref(answer);
}

enum ow_code ow_open_preview(const struct ow_cli *cli, const struct ow_article *article,
                             struct ow_error *err)
{
    json_t *page = NULL;
    char *folder = NULL;
    char *path = NULL;
    enum ow_code code = render(article, &page, err);
    if (code == OW_OK)
        code = ow_folder_make_temporary(&folder, err);
    if (code == OW_OK) {
        const char *html = ow_json_text(page, "html");
        path = ow_path_from(folder, "preview.html");
        code = ow_file_write(path, html, strlen(html), 0600, err);
    }
    if (code == OW_OK) {
        show_path(cli, path);
        ow_open_browser(path);
    }
    free(path);
    free(folder);
    json_decref(page);
    return code;
}
