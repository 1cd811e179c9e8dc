/* usage: simulator HISTORIES [FIRST_SEED]
 *
 * Exits 1 at the first broken promise, after its seed and trace. A single history is always traced.
 */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/json.h"
#include "history.h"

enum { EXIT_BROKEN = 1, EXIT_USAGE = 2, EXIT_SHALLOW = 3 };

/* A run of this many must have met every fault and every state. */
enum { THOROUGH_HISTORIES = 2000 };

static char last_words[64];
static size_t last_words_length;

static void say_seed(int signal_number)
{
    if (write(STDERR_FILENO, last_words, last_words_length) >= 0)
        raise(signal_number);
}

static bool read_number(const char *text, uint64_t *number)
{
    char *end = NULL;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && *end == '\0';
}

static bool report(const struct tally *tally, uint64_t histories)
{
    uint64_t faults = 0;
    const char *missed = NULL;
    for (size_t i = 0; i < FAULT_COUNT; i++) {
        faults += tally->faults[i];
        missed = tally->faults[i] ? missed : fault_names[i];
    }
    for (size_t i = 0; i < OW_STATE_COUNT; i++)
        missed = tally->states[i] ? missed : ow_state_names[i];
    printf("%" PRIu64 " histories, %" PRIu64 " operations, %" PRIu64 " requests taken, %" PRIu64
           " faults: no promise was broken\n",
           histories, tally->operations, tally->requests, faults);
    if (!missed || histories < THOROUGH_HISTORIES)
        return true;
    printf("but none of them met with this: %s\n", missed);
    return false;
}

int main(int count, char **arguments)
{
    uint64_t histories = 0;
    uint64_t first = 1;
    if (count < 2 || count > 3 || !read_number(arguments[1], &histories) ||
        (count == 3 && !read_number(arguments[2], &first))) {
        fprintf(stderr, "usage: %s HISTORIES [FIRST_SEED]\n", arguments[0]);
        return EXIT_USAGE;
    }
    ow_json_init();
    contents_make();
    setvbuf(stdout, NULL, _IOLBF, 0);
    const struct sigaction on_crash = {.sa_handler = say_seed, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGABRT, &on_crash, NULL);
    sigaction(SIGSEGV, &on_crash, NULL);

    struct tally tally = {0};
    for (uint64_t seed = first; seed - first < histories; seed++) {
        last_words_length =
            (size_t)snprintf(last_words, sizeof last_words, "seed %" PRIu64 " crashes\n", seed);
        const char *broken = history_run(seed, histories == 1, &tally);
        if (!broken)
            continue;
        if (histories > 1)
            history_run(seed, true, &tally);
        printf("To see it again: %s 1 %" PRIu64 "\n", arguments[0], seed);
        printf("seed %" PRIu64 " breaks: %s\n", seed, broken);
        return EXIT_BROKEN;
    }
    return report(&tally, histories) ? EXIT_SUCCESS : EXIT_SHALLOW;
}
