#include "config/notices.h"

#include <fnmatch.h>
#include <string.h>

#include "base/json.h"
#include "base/url.h"
#include "config/setting/read.h"
#include "config/template.h"
#include "config/template/compile.h"
#include "core/concern.h"
#include "core/relay.h"
#include "report/report.h"

enum { PER_HOUR_MAX = 10000 };

/* Notices share their subjects, and none may wait for a person or replace another. */
static const char *unfitness_of(const struct ow_intent *intent)
{
    if (intent->needs_approval)
        return "needs approval";
    if (intent->per_subject != OW_PER_SUBJECT_MANY)
        return "is not `per_subject: many`";
    for (size_t i = 0; i < intent->step_count; i++)
        if (intent->steps[i].creates)
            return "has a step with `creates`";
    return NULL;
}

static const struct ow_intent *read_intent(struct ow_loader *loader, const struct ow_setting *to,
                                           const struct ow_config *config)
{
    const char *name = ow_read_text(loader, to, "");
    if (loader->failed)
        return NULL;
    const char *dot = strchr(name, '.');
    const char *destination = ow_keep_bytes(loader->memory, name, strcspn(name, "."));
    const struct ow_intent *intent = NULL;
    struct ow_error err;
    if (ow_config_intent(config, destination, dot ? dot + 1 : NULL, &intent, &err) != OW_OK)
        ow_refuse(loader, to->origin, "%s", err.message);
    else if (unfitness_of(intent))
        ow_refuse(loader, to->origin, "%s.%s cannot carry notices, since it %s", destination,
                  intent->name, unfitness_of(intent));
    return intent;
}

static unsigned read_concerns(struct ow_loader *loader, const struct ow_setting *list)
{
    if (!list)
        return ((1U << OW_CONCERN_COUNT) - 1) & ~(1U << OW_CONCERN_COMPLETE);
    unsigned concerns = 0;
    for (const struct ow_setting *entry = ow_read_each(loader, list); entry; entry = entry->next)
        concerns |= 1U << ow_read_word(loader, entry, ow_concern_names, 0);
    return concerns;
}

/* What a proxy or a `wrap` guards is no destination here, but may have a section of its own. */
static bool has_section(const struct ow_setting *root, const char *name, bool takes_globs)
{
    for (const char *const *key = OW_WORDS("proxy", "wrap", "servers"); *key; key++) {
        const struct ow_setting *map = ow_setting_get(root, *key);
        for (const struct ow_setting *it = map ? map->first : NULL; it; it = it->next)
            if (ow_same(it->key, name) ||
                (takes_globs && it->key && fnmatch(it->key, name, 0) == 0))
                return true;
    }
    return false;
}

static void read_source(struct ow_loader *loader, const struct ow_setting *setting,
                        const struct ow_setting *root, const struct ow_config *config, json_t *of)
{
    const char *name = ow_read_text(loader, setting, "");
    const char *dot = strchr(name, '.');
    const char *destination = ow_keep_bytes(loader->memory, name, strcspn(name, "."));
    /* A glob must not excuse a misspelt intent of a real destination. */
    bool is_known = ow_same(destination, OW_FUNCTIONS) || ow_same(destination, OW_COMMANDS) ||
                    has_section(root, destination, !ow_config_destination(config, destination)) ||
                    (!dot && ow_config_destination(config, destination));
    const struct ow_intent *intent = NULL;
    struct ow_error err;
    if (!is_known &&
        ow_config_intent(config, destination, dot ? dot + 1 : NULL, &intent, &err) != OW_OK)
        ow_refuse(loader, setting->origin, "%s", err.message);
    json_object_set_new(of, name, json_true());
}

static const json_t *read_sources(struct ow_loader *loader, const struct ow_setting *list,
                                  const struct ow_setting *root, const struct ow_config *config)
{
    if (!list)
        return NULL;
    json_t *of = ow_keep_json(loader->memory, json_object());
    for (const struct ow_setting *entry = ow_read_each(loader, list); entry; entry = entry->next)
        read_source(loader, entry, root, config, of);
    return of;
}

static void read_completion(struct ow_loader *loader, const struct ow_setting *entry,
                            struct ow_audience *audience)
{
    const struct ow_setting *reached = ow_setting_get(entry, "reached");
    const struct ow_setting *every = ow_setting_get(entry, "every_version");
    if ((reached || every) && !(audience->concerns & 1U << OW_CONCERN_COMPLETE))
        ow_refuse(loader, (reached ? reached : every)->origin, "this needs `about: complete`");
    audience->reached = (enum ow_level)(
        OW_REACHED_SAVED + ow_read_word(loader, reached, ow_level_names + OW_REACHED_SAVED, -1));
    audience->hears_of_every_version = ow_read_flag(loader, every, false);
}

/* The content of an operation is stored and shown. */
static void refuse_secrets_in(struct ow_loader *loader, const struct ow_setting *setting,
                              json_t *content)
{
    json_t *hidden = json_deep_copy(content);
    ow_secrets_hide_in(loader->secrets, hidden);
    if (!json_equal(hidden, content))
        ow_refuse(loader, setting->origin,
                  "this holds a credential, and content is kept in the ledger; give the credential "
                  "to the destination");
    json_decref(hidden);
}

static const struct ow_template *read_content(struct ow_loader *loader,
                                              const struct ow_setting *setting)
{
    if (!setting || !ow_read_kind(loader, setting, OW_NODE_MAP))
        return NULL;
    json_t *content = ow_keep_json(loader->memory, ow_setting_to_json(loader, setting));
    refuse_secrets_in(loader, setting, content);
    return ow_compile_json(&(struct ow_scope){.loader = loader, .is_notice = true}, setting,
                           OW_PLACE_JSON);
}

bool ow_audience_names(const struct ow_audience *audience, const struct ow_operation *operation)
{
    const char *action = ow_facts_action(&operation->facts);
    char *name = ow_format("%s.%s", operation->identity.destination,
                           action ? action : operation->identity.intent);
    bool is_named = json_object_get(audience->of, name) != NULL;
    free(name);
    return is_named;
}

bool ow_audience_follows(const struct ow_audience *audience, const struct ow_operation *operation)
{
    return !audience->of || json_object_get(audience->of, operation->identity.destination) ||
           ow_audience_names(audience, operation);
}

void ow_audience_fill(const struct ow_audience *audience, const struct ow_values *values,
                      json_t *content, json_t *unfilled)
{
    for (const struct ow_template *field = audience->content ? audience->content->first : NULL;
         field; field = field->next) {
        json_t *value = NULL;
        struct ow_error err;
        if (ow_template_render(field, values, &value, &err) != OW_OK)
            ow_json_set_text(unfilled, field->key, err.message);
        else if (value)
            json_object_set_new(content, field->key, value);
    }
}

/* So that a notice which could not be sent is found now, and not on the night that it is needed. */
static void rehearse(struct ow_loader *loader, const struct ow_setting *setting,
                     const struct ow_audience *audience)
{
    const char *word = OW_HARMLESS_WORD;
    struct ow_operation *sample =
        ow_operation_new(&(struct ow_identity){word, word, word, word, word, word});
    json_t *content = ow_notice_content(sample, NULL, OW_CONCERN_PAUSED, "http://sample", NULL);
    ow_audience_fill(audience, NULL, content, NULL);
    struct ow_error err;
    if (ow_intent_rehearse(audience->intent, &sample->identity, content, NULL, &err) != OW_OK)
        ow_refuse(loader, setting->origin,
                  "a notice could not be sent: %s. Give what it needs under `content`",
                  err.message);
    json_decref(content);
    ow_operation_free(sample);
}

static struct ow_audience read_audience(struct ow_loader *loader, const struct ow_setting *entry,
                                        const struct ow_setting *root,
                                        const struct ow_config *config)
{
    struct ow_audience audience = {.name = entry->key};
    ow_check_name(loader, entry->origin, entry->key);
    if (entry->kind == OW_NODE_SCALAR)
        ow_refuse(loader, entry->origin,
                  "`notices` names those who are told, as in `notices: {ops: {to: DESTINATION}}`");
    if (!ow_read_keys(
            loader, entry,
            OW_WORDS("to", "about", "of", "reached", "every_version", "content", "per_hour"), NULL))
        return audience;
    audience.intent = read_intent(loader, ow_require(loader, entry, "to"), config);
    audience.concerns = read_concerns(loader, ow_setting_get(entry, "about"));
    audience.of = read_sources(loader, ow_setting_get(entry, "of"), root, config);
    read_completion(loader, entry, &audience);
    audience.content = read_content(loader, ow_setting_get(entry, "content"));
    audience.per_hour = ow_read_count(loader, ow_setting_get(entry, "per_hour"), PER_HOUR_MAX, 0);
    if (!loader->failed)
        rehearse(loader, entry, &audience);
    return audience;
}

static const char *read_console_url(struct ow_loader *loader, const struct ow_setting *setting)
{
    const char *url = ow_read_text(loader, setting, NULL);
    if (url && (!ow_is_web_address(url) || strpbrk(url, " \t\r\n?#@")))
        ow_refuse(loader, setting->origin,
                  "expected the address at which people open the console, such as "
                  "https://onceward.example, with no password, query or fragment");
    return url;
}

void ow_read_notices(struct ow_loader *loader, const struct ow_setting *root,
                     struct ow_config *config)
{
    const struct ow_setting *map = ow_setting_get(root, "notices");
    config->console_url = read_console_url(loader, ow_setting_get(root, "console_url"));
    const struct ow_setting *entry = ow_read_first(loader, map, OW_NODE_MAP);
    if (!entry || loader->failed)
        return;
    struct ow_audience *audiences = ow_keep_new(loader->memory, map->count, sizeof *audiences);
    config->audiences = audiences;
    for (; entry; entry = entry->next)
        audiences[config->audience_count++] = read_audience(loader, entry, root, config);
}
