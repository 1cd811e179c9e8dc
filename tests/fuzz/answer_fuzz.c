/* Input: what a service answers, read as XML, as a stream of events and as a tool's error. */
#include <string.h>

#include "config/config.h"
#include "core/calls/errors.h"
#include "fuzz.h"
#include "routes/mcp/protocol/events.h"
#include "routes/xml.h"

static void read_as_xml(const struct ow_text *input)
{
    struct ow_error err;
    json_t *value = ow_xml_to_json(input->bytes, input->length, "item", &err);
    if (value)
        require_sound_json(value);
    else
        require_sentence(err.message);
    json_decref(value);
}

static void read_as_events(const struct ow_text *input)
{
    bool is_whole = true;
    for (const char *at = input->bytes; is_whole;) {
        struct ow_event event = {0};
        is_whole = ow_event_read(&at, &event);
        REQUIRE(!strpbrk(ow_text_string(&event.data), "\r\n"), "an event is two messages");
        ow_text_free(&event.data);
    }
}

static const struct ow_vocabulary *usual_words(void)
{
    static struct ow_config *config;
    if (!config) {
        struct ow_text text = {0};
        struct ow_error err;
        ow_text_add(&text, "ledger: ledger.db\n");
        const struct ow_config_source source = {.path = save("onceward.yaml", &text, AS_IT_IS)};
        REQUIRE(ow_config_load(&source, &config, &err) == OW_OK, "%s", err.message);
        ow_text_free(&text);
    }
    return &config->words;
}

static void read_as_error(const char *text)
{
    json_t *arguments = json_object();
    const struct ow_tool_call call = {"create_issue", arguments};
    char *late = ow_format("The request timed out.\n%s", text);
    enum ow_cause cause = OW_CAUSE_NONE;
    REQUIRE(ow_tool_error_verdict(usual_words(), &call, late, &cause) == OW_VERDICT_UNKNOWN,
            "other words clear the doubt of a time-out: %s", late);
    ow_tool_result_is_error(usual_words(), &call, text, NULL);
    free(late);
    json_decref(arguments);
}

void fuzz(const struct ow_text *input)
{
    read_as_xml(input);
    read_as_events(input);
    if (is_text(input))
        read_as_error(input->bytes);
}
