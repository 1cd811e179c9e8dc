#include "engine/loop/signals.h"

#include <signal.h>
#include <stdbool.h>

#include "base/memory.h"

static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};

struct ow_signals {
    struct event *events[OW_COUNT(numbers)];
    size_t count;
    void (*heard)(void *context);
    void *context;
};

static void on_signal(evutil_socket_t number, short events, void *context)
{
    (void)number, (void)events;
    const struct ow_signals *signals = context;
    signals->heard(signals->context);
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
    *signals = (struct ow_signals){.heard = heard, .context = context};
    for (size_t i = 0; i < OW_COUNT(numbers); i++) {
        if (numbers[i] == SIGHUP && is_ignored(SIGHUP))
            continue;
        struct event *event = ow_must(evsignal_new(loop, numbers[i], on_signal, signals));
        evsignal_add(event, NULL);
        signals->events[signals->count++] = event;
    }
    return signals;
}

void ow_signals_free(struct ow_signals *signals)
{
    for (size_t i = 0; signals && i < signals->count; i++)
        event_free(signals->events[i]);
    free(signals);
}
