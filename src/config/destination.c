#include "config/destination.h"

#include <string.h>

#include "config/intent/http.h"
#include "config/intent/intent.h"
#include "config/intent/revision.h"
#include "config/override.h"
#include "config/rate.h"
#include "config/recipe.h"
#include "config/setting/read.h"
#include "config/template/text_plan.h"

#define DEFAULT_APPROVAL_MS OW_DAY_MS

enum { ATTEMPTS_MAX = 10000 };

static const struct ow_retry default_retry = {.attempts = 5,
                                              .first_delay_ms = 200,
                                              .max_delay_ms = 30 * OW_SECOND_MS,
                                              .patience_ms = OW_HOUR_MS};

enum { DEFAULT_CONCURRENCY = 256, CONCURRENCY_MAX = 10000 };

/* Those that a recipe has too. */
static const char *const keys[] = {"with",        "intents",    "approval", "retry",       "target",
                                   "sandbox",     "ca_file",    "serves",   "concurrency", "rate",
                                   "client_cert", "client_key", "audit",    NULL};

/* What the user wrote, over what the recipe says. */
struct layers {
    const struct ow_setting *own;
    const struct ow_setting *recipe; /* May be NULL. */
};

static const struct ow_setting *get(const struct layers *layers, const char *key)
{
    const struct ow_setting *own = ow_setting_get(layers->own, key);
    return own ? own : ow_setting_get(layers->recipe, key);
}

/* Changes only what `setting` states. */
static void read_retry(struct ow_loader *loader, const struct ow_setting *setting,
                       struct ow_retry *retry)
{
    ow_read_keys(loader, setting, OW_WORDS("attempts", "first_delay", "max_delay", "patience"),
                 NULL);
    retry->attempts =
        ow_read_count(loader, ow_setting_get(setting, "attempts"), ATTEMPTS_MAX, retry->attempts);
    retry->first_delay_ms =
        ow_read_duration(loader, ow_setting_get(setting, "first_delay"), retry->first_delay_ms);
    retry->max_delay_ms =
        ow_read_duration(loader, ow_setting_get(setting, "max_delay"), retry->max_delay_ms);
    retry->patience_ms =
        ow_read_any_duration(loader, ow_setting_get(setting, "patience"), retry->patience_ms);
}

static const char *without_final_slashes(struct ow_loader *loader, const char *text)
{
    size_t length = strlen(text);
    while (length > 1 && text[length - 1] == '/')
        length--;
    return ow_keep_bytes(loader->memory, text, length);
}

static void read_target(struct ow_loader *loader, const struct layers *layers,
                        struct ow_destination *destination)
{
    const struct ow_setting *setting = get(layers, "target");
    if (!setting)
        setting = ow_setting_get(ow_setting_get(layers->recipe, "with"), "url");
    if (!ow_read_text(loader, setting, NULL))
        return;
    const char *target = ow_public_text(loader, setting);
    const char *whole = ow_setting_text(loader, setting);
    destination->target_is_cut = ow_starts_with(whole, target) && whole[strlen(target)] == '/';
    destination->target = without_final_slashes(loader, target);
    destination->former_target = without_final_slashes(loader, ow_planned_text(loader, setting));
}

static struct ow_served_folder read_serves(struct ow_loader *loader,
                                           const struct ow_setting *setting)
{
    struct ow_served_folder serves = {0};
    ow_read_keys(loader, setting, OW_WORDS("folder", "listen", "url"), NULL);
    serves.folder = ow_read_path(loader, ow_require(loader, setting, "folder"));
    serves.listen = ow_read_address(loader, ow_require(loader, setting, "listen"));
    serves.url = ow_read_text(loader, ow_require(loader, setting, "url"), NULL);
    ow_check_url(loader, ow_setting_get(setting, "url"));
    return serves;
}

static void read_intents(struct ow_loader *loader, const struct layers *layers,
                         const struct ow_setting *shared_retry, struct ow_destination *destination)
{
    struct ow_intent common = {.destination = destination->name,
                               .retry = default_retry,
                               .approval_ms = DEFAULT_APPROVAL_MS};
    read_retry(loader, ow_setting_get(layers->recipe, "retry"), &common.retry);
    read_retry(loader, shared_retry, &common.retry);
    read_retry(loader, ow_setting_get(layers->own, "retry"), &common.retry);

    common.rate = ow_read_rate(loader, get(layers, "rate"));
    destination->concurrency =
        ow_read_count(loader, get(layers, "concurrency"), CONCURRENCY_MAX,
                      ow_rate_concurrency(&common.rate, DEFAULT_CONCURRENCY));

    ow_read_approval(loader, get(layers, "approval"), &common);
    const struct ow_scope scope = {
        .loader = loader,
        .ca_file = ow_read_file_name(loader, get(layers, "ca_file"), NULL),
        .client_cert = ow_read_file_name(loader, get(layers, "client_cert"), NULL),
        .client_key = ow_read_file_name(loader, get(layers, "client_key"), NULL)};

    const struct ow_setting *map =
        ow_require(loader, layers->recipe ? layers->recipe : layers->own, "intents");
    if (!ow_read_kind(loader, map, OW_NODE_MAP))
        return;
    map = ow_override(loader, ow_setting_get(layers->own, "override"), map);
    if (map->count == 0)
        ow_refuse(loader, map->origin, "a destination needs at least one intent");
    struct ow_intent *intent = ow_keep_new(loader->memory, map->count, sizeof *intent);
    destination->intents = intent;
    destination->intent_count = map->count;
    for (const struct ow_setting *entry = map->first; entry; entry = entry->next, intent++) {
        *intent = common;
        intent->base = ow_read_base(loader, entry, destination->intents, intent);
        ow_read_intent(scope, entry, intent);
    }
}

struct ow_destination ow_read_destination(struct ow_loader *loader,
                                          const struct ow_setting *setting,
                                          const struct ow_setting *shared_retry)
{
    struct ow_destination destination = {.name = setting->key};
    struct layers layers = {.own = setting};
    loader->destination = destination.name;
    ow_check_name(loader, setting->origin, destination.name);
    if (!ow_read_keys(loader, setting, OW_WORDS("recipe", "override"), keys))
        return destination;

    const struct ow_setting *source =
        ow_read_one_of(loader, setting, OW_WORDS("recipe", "intents"));
    const struct ow_setting *with = ow_setting_get(setting, "with");
    if (!source)
        ow_refuse(loader, setting->origin, "a destination needs \"recipe\" or \"intents\"");
    else if (ow_same(source->key, "recipe"))
        layers.recipe = ow_recipe_apply(loader, setting);
    else if (with)
        ow_refuse(loader, with->origin, "\"with\" is for a recipe, and there is none");
    ow_read_keys(loader, layers.recipe, keys, NULL);

    read_target(loader, &layers, &destination);
    destination.sandbox = ow_read_flag(loader, get(&layers, "sandbox"), false);
    destination.audit_ms = ow_read_duration(loader, get(&layers, "audit"), 0);
    destination.serves = read_serves(loader, get(&layers, "serves"));
    read_intents(loader, &layers, shared_retry, &destination);
    return destination;
}
