/* Preloaded, it sets the wall clock by $CLOCK_SET_SECONDS, and leaves the others as they are. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    const char *seconds = getenv("CLOCK_SET_SECONDS");
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME && seconds)
        now->tv_sec += strtol(seconds, NULL, 10);
    return result;
}
