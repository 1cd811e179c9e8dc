#include "article/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

int scratch_enter(void **state)
{
    char *folder = ow_copy(P_tmpdir "/onceward-site-XXXXXX");
    *state = folder;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_one(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    return remove(path);
}

int scratch_leave(void **state)
{
    int failed = chdir("/") || nftw(*state, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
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
