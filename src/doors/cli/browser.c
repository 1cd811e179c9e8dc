#include "doors/cli/browser.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/platform.h"

void ow_open_browser(const char *url)
{
    const char *program = getenv("BROWSER");
    if (!program && (getenv("DISPLAY") || getenv("WAYLAND_DISPLAY")))
        program = "xdg-open";
    if (!program)
        return;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    ow_spawn_confine(&actions, STDERR_FILENO + 1, NULL);
    (void)posix_spawnp(&(pid_t){0}, program, &actions, &attributes,
                       (char *[]){(char *)program, (char *)url, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
}
