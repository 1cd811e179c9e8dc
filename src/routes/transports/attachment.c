#include "routes/transports/attachment.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "routes/transport.h"

enum ow_code ow_attachment_find(const char *folder, const json_t *file, char **out,
                                struct ow_error *err)
{
    const char *name = ow_c_string(file);
    bool is_named = folder && name && *name && !name[strspn(name, "0123456789abcdef")];
    *out = is_named ? ow_path_from(folder, name) : NULL;
    if (*out && access(*out, R_OK) == 0)
        return OW_OK;
    free(*out);
    *out = NULL;
    return ow_fail(err, OW_INVALID, "`file` names none of the operation's files");
}

static bool stays_within(const char *name)
{
    return name && *name && !strchr("./", *name) && !strstr(name, "/.") && !strpbrk(name, "\\\n");
}

enum ow_code ow_attachments_find(const char *folder, const json_t *files, json_t **out,
                                 struct ow_error *err)
{
    *out = json_array();
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        const char *name = ow_c_string(json_object_get(file, "name"));
        char *path = NULL;
        if (!stays_within(name))
            ow_fail(err, OW_INVALID, "a file's name must be a path within its folder");
        else if (ow_attachment_find(folder, json_object_get(file, "file"), &path, err) == OW_OK)
            json_array_append_new(
                *out, json_pack("{ss so}", "name", name, "path", json_string_nocheck(path)));
        if (!path) {
            json_decref(*out);
            *out = NULL;
            return err->code;
        }
        free(path);
    }
    return OW_OK;
}
