#include "config/locate.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* The XDG specification ignores a value that is empty or relative. */
static char *under_xdg(const char *variable, const char *under_home, const char *file)
{
    const char *folder = getenv(variable);
    const char *home = getenv("HOME");
    if (folder && folder[0] == '/')
        return ow_format("%s/onceward/%s", folder, file);
    return home && *home ? ow_format("%s/%s/onceward/%s", home, under_home, file) : NULL;
}

/* A broken link counts: falling back to the defaults would use another ledger in silence. */
static bool exists(const char *path)
{
    struct stat status;
    return path && lstat(path, &status) == 0;
}

const char *ow_named_config(const char *named)
{
    const char *variable = getenv("ONCEWARD_CONFIG");
    return named ? named : variable && *variable ? variable : NULL;
}

char *ow_locate_config(const char *named)
{
    static const char file[] = "onceward.yaml";
    if (ow_named_config(named))
        return ow_copy(ow_named_config(named));
    if (exists(file))
        return ow_copy(file);
    char *path = under_xdg("XDG_CONFIG_HOME", ".config", file);
    if (exists(path))
        return path;
    free(path);
    return NULL;
}

char *ow_locate_state(const char *file)
{
    return under_xdg("XDG_STATE_HOME", ".local/state", file);
}

static bool is_in_use(const char *ledger)
{
    char *lock = ow_format("%s.lock", ledger);
    bool found = exists(ledger) || exists(lock);
    free(lock);
    return found;
}

char *ow_locate_beside(const char *config, const char *name)
{
    char *real = realpath(config, NULL);
    char *near_folder = ow_path_folder(config);
    char *far_folder = ow_path_folder(real ? real : config);
    char *near = ow_path_from(near_folder, name);
    char *far = ow_path_from(far_folder, name);
    bool stays = is_in_use(near) || (!is_in_use(far) && access(far_folder, W_OK) != 0);
    /* Whoever comes by the file's real name must find the ledger that lies beside the link. */
    if (exists(near) && !is_in_use(far))
        (void)!symlink(near, far);
    free(stays ? far : near);
    free(far_folder);
    free(near_folder);
    free(real);
    return stays ? near : far;
}

char *ow_absolute_path(const char *path)
{
    char *written = ow_path_folder(path);
    char *folder = realpath(written, NULL);
    char *here = folder ? NULL : getcwd(NULL, 0);
    char *absolute = folder ? ow_path_from(ow_same(folder, "/") ? "" : folder, basename(path))
                            : ow_path_from(here ? here : ".", path);
    free(here);
    free(folder);
    free(written);
    return absolute;
}
