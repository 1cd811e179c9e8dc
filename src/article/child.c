#include "article/child.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "article/markdown/markdown.h"
#include "base/json.h"
#include "base/json_write.h"

#define OUTPUT_BYTES_MAX ((size_t)256 << 20)

static _Noreturn void answer_to(int descriptor, json_t *(*work)(const char *markdown),
                                const char *markdown)
{
    ow_limit_parsers();
    char *output = ow_json_write(work(markdown));
    FILE *parent = ow_must(fdopen(descriptor, "w"));
    bool sent =
        strlen(output) <= OUTPUT_BYTES_MAX && fputs(output, parent) >= 0 && fclose(parent) == 0;
    _exit(sent ? EXIT_SUCCESS : EXIT_FAILURE);
}

enum ow_code ow_parse_in_child(json_t *(*work)(const char *markdown), const char *markdown,
                               json_t **out, struct ow_error *err)
{
    *out = NULL;
    int ends[2];
    if (pipe(ends) != 0)
        return ow_fail(err, OW_UNAVAILABLE, "cannot make a pipe: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        answer_to(ends[1], work, markdown);
    }
    enum ow_code code = OW_OK;
    if (child < 0)
        code = ow_fail(err, OW_UNAVAILABLE, "cannot start the parser: %s", strerror(errno));
    close(ends[1]);

    struct ow_text output = {0};
    char chunk[16384];
    ssize_t length = 0;
    while ((length = TEMP_FAILURE_RETRY(read(ends[0], chunk, sizeof chunk))) > 0)
        ow_text_add_bytes(&output, chunk, (size_t)length);
    close(ends[0]);

    int status = 0;
    if (child > 0 &&
        (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status != 0 || length < 0))
        code = ow_fail(err, OW_TOO_LARGE, OW_TOO_COSTLY);
    if (code == OW_OK)
        code = ow_json_parse(output.bytes, output.length, out, err);
    ow_text_free(&output);
    return code;
}
