#include "doors/cli/headers.h"

#include <fnmatch.h>
#include <string.h>

#include "base/json.h"
#include "base/variable.h"
#include "config/credentials.h"
#include "config/servers.h"

enum { SECRET_BYTES_MIN = 8 };

/* What was kept off the command line is taken for a secret, unless it is a short word. */
static enum ow_code fill_in(struct ow_text *value, const char *written, struct ow_secrets *secrets,
                            struct ow_error *err)
{
    for (const char *open; (open = strstr(written, "${")) && strchr(open, '}');) {
        char *name = ow_format("%.*s", (int)strcspn(open + 2, "}"), open + 2);
        struct ow_variable variable;
        if (ow_variable_read(name, &variable, err) == OW_OK && !variable.text)
            ow_fail(err, OW_INVALID, "the environment variable %.100s is not set", name);
        if (variable.text &&
            (ow_names_credential(name) || strlen(variable.text) >= SECRET_BYTES_MIN))
            ow_server_hide(secrets, variable.text);
        free(name);
        if (!variable.text)
            return ow_fail(err, OW_INVALID, "--header: %s", err->message);
        ow_text_printf(value, "%.*s%s", (int)(open - written), written, variable.text);
        free(variable.text);
        written = strchr(open, '}') + 1;
    }
    ow_text_add(value, written);
    return OW_OK;
}

/* No error quotes the line, which may be a credential. */
static enum ow_code add_header(json_t *headers, const char *line, struct ow_secrets *secrets,
                               struct ow_error *err)
{
    const char *colon = strchr(line, ':');
    if (!colon)
        return ow_fail(err, OW_INVALID, "--header takes 'Name: value', in quotes");
    char *name = ow_format("%.*s", (int)(colon - line), line);
    if (ow_server_header_is_ours(name)) {
        free(name);
        return OW_OK;
    }
    struct ow_text value = {0};
    const char *written = colon + 1 + strspn(colon + 1, " \t");
    /* Some clients would fill in ${NAME} themselves, from an environment that lacks it. */
    char *braced = fnmatch("$+([A-Z0-9_])", written, FNM_EXTMATCH) == 0
                       ? ow_format("${%s}", written + 1)
                       : NULL;
    enum ow_code code = fill_in(&value, braced ? braced : written, secrets, err);
    free(braced);
    const char *fault = json_object_get(headers, name)
                            ? "this header is given twice"
                            : ow_server_header_fault(name, ow_text_string(&value));
    if (code == OW_OK && fault)
        code = ow_fail(err, OW_INVALID, "--header: %s", fault);
    if (ow_names_credential(name))
        ow_server_hide(secrets, ow_text_string(&value));
    ow_json_set_text(headers, name, ow_text_string(&value));
    ow_text_free(&value);
    free(name);
    return code;
}

enum ow_code ow_cli_headers(const struct ow_cli *cli, json_t *headers, struct ow_secrets *secrets,
                            struct ow_error *err)
{
    const json_t *lines = cli->options[OW_OPTION_HEADER];
    for (size_t i = 0; i < json_array_size(lines); i++)
        if (add_header(headers, json_string_value(json_array_get(lines, i)), secrets, err) != OW_OK)
            return err->code;
    return OW_OK;
}
