#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/json.h"
#include "base/platform.h"
#include "doors/cli/cli.h"

/* A closed standard stream would pass its number on to the next file or socket, and our output with
 * it. In its place goes one that refuses writes. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != stream)
            _exit(OW_EXIT_INTERNAL);
}

int main(int count, char **words)
{
    occupy_closed_streams();
    /* A write that fails is an error to report, and no reason to die with an attempt out. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    ow_use_bundled_charsets();
    ow_json_init();
    return (int)ow_cli_main(count, words);
}
