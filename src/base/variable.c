#include "base/variable.h"

#include <string.h>

#include "base/file.h"

enum { FILE_BYTES_MAX = 64 << 10 };

static enum ow_code read_file(const char *path, struct ow_variable *out, struct ow_error *err)
{
    struct ow_text file = {0};
    if (ow_file_read_text(path, FILE_BYTES_MAX, &file, err) != OW_OK)
        return err->code;
    while (file.length > 0 && file.bytes[file.length - 1] == '\n')
        file.bytes[--file.length] = '\0';
    *out = (struct ow_variable){ow_text_take(&file), true};
    return OW_OK;
}

enum ow_code ow_variable_read(const char *name, struct ow_variable *out, struct ow_error *err)
{
    char *file_name = ow_format("%s_FILE", name);
    const char *path = getenv(file_name);
    const char *text = getenv(name);
    free(file_name);
    *out = (struct ow_variable){0};
    if (text && ow_utf8_prefix(text, strlen(text)) < strlen(text))
        return ow_fail(err, OW_INVALID, "the environment variable %.100s is not UTF-8 text", name);
    if ((text && *text) || !path) {
        out->text = ow_copy(text);
        return OW_OK;
    }
    if (read_file(path, out, err) != OW_OK)
        return ow_fail(err, OW_INVALID, "%.100s_FILE: %s", name, err->message);
    return OW_OK;
}
