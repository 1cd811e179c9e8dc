#include "article/scratch.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"

int scratch_enter(void **state)
{
    char *folder = NULL;
    struct ow_error err;
    if (ow_folder_make_temporary(&folder, &err) != OW_OK)
        fail_msg("%s", err.message);
    *state = folder;
    return chdir(folder);
}

int scratch_leave(void **state)
{
    ow_folder_remove(*state);
    free(*state);
    return chdir("/");
}

void put(const char *path, const char *text)
{
    struct ow_error err;
    if (ow_file_write(path, text, strlen(text), 0644, &err) != OW_OK)
        fail_msg("%s", err.message);
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool holds(const char *path, const char *part)
{
    struct ow_text text = {0};
    struct ow_error err;
    if (ow_file_read_text(path, SIZE_MAX, &text, &err) != OW_OK)
        fail_msg("%s", err.message);
    bool found = strstr(ow_text_string(&text), part) != NULL;
    ow_text_free(&text);
    return found;
}
