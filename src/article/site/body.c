#include "article/site/body.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "article/markdown/markdown.h"

#define HTML_BYTES_MAX ((size_t)256 << 20)

static _Noreturn void render_to(int descriptor, const char *markdown)
{
    ow_limit_parsers();
    char *html = ow_markdown_to_html(markdown, strlen(markdown));
    FILE *parent = ow_must(fdopen(descriptor, "w"));
    bool sent = strlen(html) <= HTML_BYTES_MAX && fputs(html, parent) >= 0 && fclose(parent) == 0;
    _exit(sent ? EXIT_SUCCESS : EXIT_FAILURE);
}

enum ow_code ow_page_add_body(struct ow_text *page, const char *markdown, struct ow_error *err)
{
    int ends[2];
    if (pipe(ends) != 0)
        return ow_fail(err, OW_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        render_to(ends[1], markdown);
    }
    enum ow_code code = OW_OK;
    if (child < 0)
        code = ow_fail(err, OW_UNAVAILABLE, "cannot start the parser: %s", strerror(errno));
    close(ends[1]);

    char chunk[16384];
    ssize_t length = 0;
    while ((length = read(ends[0], chunk, sizeof chunk)) > 0)
        ow_text_add_bytes(page, chunk, (size_t)length);
    close(ends[0]);

    int status = 0;
    if (child > 0 && (waitpid(child, &status, 0) != child || status != 0 || length < 0))
        code = ow_fail(err, OW_TOO_LARGE, OW_BODY_TOO_COSTLY);
    return code;
}
