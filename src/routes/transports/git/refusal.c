#include "routes/transports/git/refusal.h"

#include <string.h>

#define PHRASES(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool mentions(const char *text, const char *const *phrases)
{
    while (*phrases && !strcasestr(text, *phrases))
        phrases++;
    return *phrases != NULL;
}

/* Whatever a hook prints, git puts "remote:" before it, so a line's start is git's own. */
static bool has_line(const char *text, const char *const *starts)
{
    for (const char *line = text; *line; line += *line == '\n') {
        for (const char *const *start = starts; *start; start++)
            if (ow_starts_with(line, *start))
                return true;
        line += strcspn(line, "\n");
    }
    return false;
}

static bool speaks_of_rights(const char *errors)
{
    return mentions(errors, PHRASES("permission", "denied", "not allowed", "protected", "read only",
                                    "read-only", "authentication", "unauthorized", "Username for",
                                    "Password for", "error: 401", "error: 403"));
}

/* The push is atomic, so one refused ref means that none moved. */
static enum ow_git_status judge_refs(const char *output, const char *errors, const char **cause)
{
    bool is_overtaken = strstr(output, "\t[rejected]") ||
                        mentions(errors, PHRASES("but expected", "reference already exists",
                                                 ".lock': File exists"));
    *cause = is_overtaken ? "another push came first" : "the remote refused the push";
    if (is_overtaken)
        return OW_GIT_OVERTAKEN;
    return speaks_of_rights(errors) ? OW_GIT_DENIED : OW_GIT_REFUSED;
}

enum ow_git_status ow_git_judge_failure(const char *output, const char *errors, const char **cause)
{
    if (mentions(output, PHRASES("\t[rejected]", "\t[remote rejected]")))
        return judge_refs(output, errors, cause);
    *cause = "git failed";
    /* Git says these only while it opens the connection. */
    if (!has_line(errors,
                  PHRASES("fatal: Could not read from remote repository", "fatal: unable to access",
                          "fatal: unable to connect", "fatal: Authentication failed",
                          "fatal: could not read Username", "fatal: could not read Password",
                          "fatal: repository", "fatal: remote error: access denied",
                          "fatal: the receiving end does not support")))
        return OW_GIT_UNCLEAR;
    if (mentions(errors, PHRASES("' not found", "Repository not found", "not exported",
                                 "does not appear to be a git repository"))) {
        *cause = "`remote` names no git repository, or one that this credential may not see";
        return OW_GIT_UNREACHED;
    }
    if (speaks_of_rights(errors)) {
        *cause = "the remote refused the credential, or it may not push";
        return OW_GIT_DENIED;
    }
    *cause = "the remote cannot be used";
    return OW_GIT_UNREACHED;
}

bool ow_git_says_login_failed(const char *errors)
{
    return has_line(errors, PHRASES("fatal: Authentication failed"));
}

void ow_text_add_git_errors(struct ow_text *text, const char *errors)
{
    const char *const *routine =
        PHRASES("hint:", "Please make sure you have", "and the repository exists",
                "fatal: Could not read from remote", "error: failed to push some refs",
                "warning: filtering not recognized");
    const char *separator = "";
    for (const char *at = errors; *(at += strspn(at, "\r\n"));) {
        size_t length = strcspn(at, "\r\n");
        char *line = ow_format("%.*s", (int)length, at);
        at += length;
        while (length > 0 && line[length - 1] == ' ')
            line[--length] = '\0';
        if (length > 0 && !ow_same(line, "remote:") && !has_line(line, routine)) {
            ow_text_printf(text, "%s%s", separator, line);
            separator = " ";
        }
        free(line);
    }
}

bool ow_text_add_error_lines(struct ow_text *text, const char *output)
{
    struct ow_text lines = {0};
    for (const char *at = output; *(at += strspn(at, "\r\n")); at += strcspn(at, "\r\n")) {
        char *line = ow_format(" %.*s\n", (int)strcspn(at, "\r\n"), at);
        if (mentions(line, PHRASES(" error:", " error ", " fatal:", " failed", " exception:")))
            ow_text_add(&lines, line + 1);
        free(line);
    }
    bool has_any = lines.length > 0;
    ow_text_add_git_errors(text, ow_text_string(&lines));
    ow_text_free(&lines);
    return has_any;
}
