/* Input: a configuration, %%, the recipe own.yaml. A refusal names a file and a line and no secret,
 * and the way in which the files were saved changes nothing. */
#include <ctype.h>
#include <string.h>

#include "config/config.h"
#include "config/template.h"
#include "fuzz.h"

static void require_good_refusal(const char *message)
{
    require_sentence(message);
    const char *place = strstr(message, ".yaml:");
    REQUIRE(place && isdigit((unsigned char)place[strlen(".yaml:")]), "no line is named: %s",
            message);
    REQUIRE(!strstr(message, SECRET), "a secret is shown: %s", message);
}

static void add_plans(struct ow_text *plans, const struct ow_destination *destination)
{
    json_t *content = json_pack("{ss ss}", "title", "A title", "markdown", "Some words.\n");
    for (size_t i = 0; i < destination->intent_count; i++) {
        const struct ow_intent *intent = &destination->intents[i];
        const struct ow_identity identity = {"local", "a1", "d", "i", "slug", "sha256:0"};
        struct ow_error err;
        if (ow_intent_rehearse(intent, &identity, content, NULL, &err) != OW_OK)
            require_sentence(err.message);
        require_sound_json(intent->schema);
        ow_text_printf(plans, "%s.%s %s\n", destination->name, intent->name, intent->plan.text);
    }
    json_decref(content);
}

/* The digests of its plans, or the refusal. */
static char *load(const struct ow_text *text, const struct ow_text *recipe, enum saving saving)
{
    save("own.yaml", recipe, saving);
    const struct ow_config_source source = {.path = save("onceward.yaml", text, saving)};
    struct ow_config *config = NULL;
    struct ow_error err;
    if (ow_config_load(&source, &config, &err) != OW_OK) {
        if (!strstr(text->bytes, SECRET) && !strstr(recipe->bytes, SECRET))
            require_good_refusal(err.message);
        return ow_copy(err.message);
    }
    struct ow_text plans = {0};
    for (size_t i = 0; i < config->destination_count; i++)
        add_plans(&plans, &config->destinations[i]);
    ow_config_free(config);
    return ow_text_take(&plans);
}

void fuzz(const struct ow_text *input)
{
    struct ow_text text = part_of(input, 0);
    struct ow_text recipe = part_of(input, 1);
    char *outcome = load(&text, &recipe, AS_IT_IS);
    if (is_saved_plainly(&text) && is_saved_plainly(&recipe)) {
        char *other = load(&text, &recipe, AS_ON_WINDOWS);
        REQUIRE(ow_same(outcome, other), "CRLF turns\n%s\ninto\n%s", outcome, other);
        free(other);
    }
    free(outcome);
    ow_text_free(&text);
    ow_text_free(&recipe);
}
