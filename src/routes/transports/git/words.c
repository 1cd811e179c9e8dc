#include "routes/transports/git/words.h"

#include <ctype.h>
#include <string.h>

#include "base/json.h"

char *ow_git_user_texts(const json_t *fields, bool is_pushed)
{
    struct ow_text texts = {0};
    const char *remote = ow_json_text(fields, "remote");
    ow_text_printf(&texts, "%s\n", remote);
    for (; *remote; remote++) /* Its user, host and path are also shown apart. */
        ow_text_add_bytes(&texts, strchr("/:@", *remote) ? "\n" : remote, 1);
    if (!is_pushed)
        return ow_text_take(&texts);

    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)fields, name, value) {
        if (json_is_string(value))
            ow_text_printf(&texts, "\n%s", json_string_value(value));
    }
    size_t index = 0;
    json_array_foreach (json_object_get(fields, "files"), index, value) {
        if (ow_json_text(value, "name"))
            ow_text_printf(&texts, "\n%s", ow_json_text(value, "name"));
    }
    return ow_text_take(&texts);
}

static bool stands_apart(const char *text, const char *start, const char *end)
{
    if (start > text && !strchr(" \t\r\n([", start[-1]))
        return false;
    return !isalnum((unsigned char)end[-1]) || strchr(" \t\r\n", end[strspn(end, ".,:;!)]")]);
}

/* `text` has `phrase` at `at`. */
static bool is_echo(const char *text, const char *at, const char *phrase, const char *user_texts)
{
    for (const char *own = user_texts; (own = strcasestr(own, phrase)); own++) {
        const char *line_break = memrchr(user_texts, '\n', (size_t)(own - user_texts));
        const char *line = line_break ? line_break + 1 : user_texts;
        if (own - line <= at - text && strncmp(at - (own - line), line, strcspn(line, "\r\n")) == 0)
            return true;
    }
    return false;
}

bool ow_git_says(const char *text, const char *user_texts, const char *const *phrases)
{
    for (; *phrases; phrases++)
        for (const char *at = text; (at = strcasestr(at, *phrases)); at++)
            if (stands_apart(text, at, at + strlen(*phrases)) &&
                !is_echo(text, at, *phrases, user_texts))
                return true;
    return false;
}

const char *ow_git_find_line(const char *text, const char *const *starts)
{
    for (const char *line = text; *line; line += *line == '\n') {
        for (const char *const *start = starts; *start; start++)
            if (ow_starts_with(line, *start))
                return line;
        line += strcspn(line, "\n");
    }
    return NULL;
}

void ow_text_add_git_errors(struct ow_text *text, const char *errors)
{
    const char *const *routine =
        OW_PHRASES("hint:", "Please make sure you have", "and the repository exists",
                   "fatal: Could not read from remote", "error: failed to push some refs",
                   "warning: filtering not recognized");
    const char *separator = "";
    for (const char *at = errors; *(at += strspn(at, "\r\n"));) {
        size_t length = strcspn(at, "\r\n");
        char *line = ow_format("%.*s", (int)length, at);
        at += length;
        while (length > 0 && line[length - 1] == ' ')
            line[--length] = '\0';
        if (length > 0 && !ow_same(line, "remote:") && !ow_git_find_line(line, routine)) {
            ow_text_printf(text, "%s%s", separator, line);
            separator = " ";
        }
        free(line);
    }
}

bool ow_text_add_error_lines(struct ow_text *text, const char *output, const char *user_texts)
{
    struct ow_text lines = {0};
    for (const char *at = output; *(at += strspn(at, "\r\n")); at += strcspn(at, "\r\n")) {
        char *line = ow_format("%.*s\n", (int)strcspn(at, "\r\n"), at);
        if (ow_git_says(line, user_texts,
                        OW_PHRASES("error:", "error ", "fatal:", "failed", "exception:")))
            ow_text_add(&lines, line);
        free(line);
    }
    bool has_any = lines.length > 0;
    ow_text_add_git_errors(text, ow_text_string(&lines));
    ow_text_free(&lines);
    return has_any;
}
