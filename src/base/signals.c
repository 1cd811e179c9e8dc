#include "base/signals.h"

#include <signal.h>
#include <stdbool.h>

#include "base/memory.h"

static const int numbers[] = {SIGINT, SIGTERM, SIGHUP}; /* SIGHUP is last. */

struct ow_signals {
    struct event *events[OW_COUNT(numbers)];
    void (*heard)(void *context);
    void (*heard_hangup)(void *context);
    void *context;
};

static void on_signal(evutil_socket_t number, short events, void *context)
{
    (void)events;
    const struct ow_signals *signals = context;
    (number == SIGHUP ? signals->heard_hangup : signals->heard)(signals->context);
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

struct ow_signals *ow_signals_watch(struct event_base *loop, void (*heard)(void *context),
                                    void *context)
{
    struct ow_signals *signals = ow_alloc(1, sizeof *signals);
    *signals = (struct ow_signals){.heard = heard, .heard_hangup = heard, .context = context};
    for (size_t i = 0; i < OW_COUNT(numbers); i++) {
        signals->events[i] = ow_must(evsignal_new(loop, numbers[i], on_signal, signals));
        if (numbers[i] != SIGHUP || !is_ignored(SIGHUP))
            evsignal_add(signals->events[i], NULL);
    }
    return signals;
}

void ow_signals_divert_hangup(struct ow_signals *signals, void (*heard)(void *context))
{
    signals->heard_hangup = heard;
    evsignal_add(signals->events[OW_COUNT(numbers) - 1], NULL);
}

void ow_signals_free(struct ow_signals *signals)
{
    for (size_t i = 0; signals && i < OW_COUNT(numbers); i++)
        event_free(signals->events[i]);
    free(signals);
}
