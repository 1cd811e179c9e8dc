#include "config/rate.h"

#include <ctype.h>
#include <string.h>

#include "base/clock.h"
#include "config/setting/read.h"

/* The ledger keeps the time of each write of a period. */
enum { WRITES_MAX = 5000 };

static void add_limit(struct ow_loader *loader, const struct ow_setting *setting,
                      struct ow_rate *rate)
{
    const char *text = ow_read_text(loader, setting, "");
    char *rest = NULL;
    unsigned long writes = isdigit((unsigned char)*text) ? strtoul(text, &rest, 10) : 0;
    rest = rest ? rest + strspn(rest, " ") : NULL;
    const char *unit = rest && *rest == '/' ? rest + 1 + strspn(rest + 1, " ") : "";
    char *period = ow_format(isalpha((unsigned char)*unit) ? "1%s" : "%s", unit);
    int64_t period_ms = 0;
    if (writes == 0 || writes > WRITES_MAX || !ow_duration_parse(period, &period_ms) || !period_ms)
        ow_refuse(loader, setting->origin,
                  "expected 1 to %d writes in a time, such as 80/1m, but found \"%s\"", WRITES_MAX,
                  text);
    else if (rate->limit_count == OW_RATE_LIMITS_MAX)
        ow_refuse(loader, setting->origin, "a rate has at most %d limits", OW_RATE_LIMITS_MAX);
    free(period);
    if (loader->failed)
        return;
    rate->limits[rate->limit_count].writes = writes;
    rate->limits[rate->limit_count++].period_ms = period_ms;
}

struct ow_rate ow_read_rate(struct ow_loader *loader, const struct ow_setting *setting)
{
    struct ow_rate rate = {0};
    const struct ow_setting *writes = setting;
    if (ow_read_is_off(loader, setting))
        return rate;
    if (setting && setting->kind == OW_NODE_MAP) {
        ow_read_keys(loader, setting, OW_WORDS("writes", "at_once"), NULL);
        writes = ow_setting_get(setting, "writes");
        rate.at_once = ow_read_count(loader, ow_setting_get(setting, "at_once"), WRITES_MAX, 0);
    }
    for (const struct ow_setting *item = ow_read_each(loader, writes); item; item = item->next)
        add_limit(loader, item, &rate);
    return rate;
}

size_t ow_rate_concurrency(const struct ow_rate *rate, size_t most)
{
    for (size_t i = 0; i < rate->limit_count; i++)
        most = rate->limits[i].writes < most ? rate->limits[i].writes : most;
    return rate->at_once > 0 && rate->at_once < most ? rate->at_once : most;
}
