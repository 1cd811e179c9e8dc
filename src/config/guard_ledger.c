#include "config/guard_ledger.h"

#include <sys/file.h>
#include <unistd.h>

#include "base/json.h"
#include "config/keep.h"
#include "config/locate.h"
#include "config/witness.h"

/* The ledger of a guard's last one-off use is remembered under a name of its own. */
static const char *aside(const struct ow_config *config, const char *guard)
{
    return ow_keep(config->memory, ow_format("%s, with a configuration", guard));
}

static const json_t *recall(const struct ow_config *config, const char *name)
{
    return ow_keep_json(config->memory, ow_witness_guard(name));
}

/* Processes that start together for the first time must not each choose a ledger. */
static const json_t *recall_or_lock(struct ow_config *config, const char *guard)
{
    const json_t *last = recall(config, guard);
    if (last)
        return last;
    config->first_use_lock = ow_witness_lock_guard(guard);
    return recall(config, guard);
}

/* For a first use with no configuration at all: it may just have been dropped. */
static const json_t *recall_aside(const struct ow_config *config, const char *guard)
{
    const json_t *last = recall(config, aside(config, guard));
    const char *ledger = ow_json_text(last, "ledger");
    return ledger && (ow_is_url(ledger) || access(ledger, F_OK) == 0) ? last : NULL;
}

void ow_guard_recall_ledger(struct ow_config *config, struct ow_config_source *source)
{
    if (!source->guard || (source->is_one_off && source->ledger))
        return;
    config->guard = source->is_one_off ? aside(config, source->guard)
                                       : ow_keep(config->memory, ow_copy(source->guard));
    if (source->ledger || ow_named_config(source->path))
        return;
    const char *found = ow_keep(config->memory, ow_locate_config(NULL));
    const json_t *last = recall_or_lock(config, source->guard);
    if (!last && !found)
        last = recall_aside(config, source->guard);
    const char *ledger = ow_json_text(last, "ledger");
    const char *chosen_by = ow_json_text(last, "chosen_by");
    /* The configuration that chose that ledger may choose another. */
    if (!ledger ||
        ow_same(chosen_by, found ? ow_keep(config->memory, ow_absolute_path(found)) : ""))
        return;
    config->ledger_chosen_by = chosen_by;
    if (ow_is_url(ledger) && chosen_by && *chosen_by)
        source->path = chosen_by; /* Only that has the password. */
    else
        source->ledger = ledger;
}

void ow_guard_list_ledgers_left(struct ow_config *config, const struct ow_config_source *source)
{
    if (!source->guard)
        return;
    json_t *left = json_array();
    ow_witness_list_others(config, recall(config, source->guard), left);
    ow_witness_list_others(config, recall(config, aside(config, source->guard)), left);
    config->ledgers_left = ow_keep_json(config->memory, left);
}

void ow_guard_note_ledger(const struct ow_config *config)
{
    ow_witness_note_guard(config);
    if (config->first_use_lock)
        flock(fileno(config->first_use_lock), LOCK_UN);
}
