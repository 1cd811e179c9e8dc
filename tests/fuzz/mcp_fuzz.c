/* Input: what an MCP peer writes. The messages do not depend on how it is cut into reads, they are
 * read as Jansson reads them, and an edit changes one member alone. */
#include <string.h>

#include "base/json_write.h"
#include "fuzz.h"
#include "routes/mcp/protocol/message.h"

enum { LOW_LIMIT = 100, HIGH_LIMIT = 1 << 20 };

static void require_same(const char *name, const json_t *object, struct ow_span span)
{
    const json_t *wanted = json_object_get(object, name);
    json_t *found = ow_span_parse(ow_span_member(span, name));
    REQUIRE(wanted == found || json_equal(wanted, found), "`%s` is read as another value", name);
    json_decref(found);
}

static void require_exact_edit(struct ow_span whole, json_t *parsed)
{
    struct ow_text edited = {0};
    ow_text_add_edited(&edited, whole, OW_PATH("params", "mark"), ow_span_of("7"));
    struct ow_span span = ow_span_of_text(&edited);
    REQUIRE(ow_span_is_json(span) &&
                ow_span_is(ow_span_member(ow_span_member(span, "params"), "mark"), "7"),
            "the edit is lost: %s", edited.bytes);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (parsed, name, value) {
        require_same(name, parsed, whole);
        if (!ow_same(name, "params"))
            require_same(name, parsed, span);
    }
    ow_text_free(&edited);
}

static void require_refusable(const struct ow_rpc_message *message)
{
    REQUIRE(!message->params.bytes && !message->result.bytes && !message->error.bytes,
            "a message with a flaw could be acted on");
    struct ow_text refusal = ow_rpc_refusal(message);
    json_t *parsed = ow_span_parse(ow_span_of_text(&refusal));
    REQUIRE(parsed && !strchr(refusal.bytes, '\n'), "this is no line of JSON: %s", refusal.bytes);
    json_decref(parsed);
    ow_text_free(&refusal);
}

static void check(const struct ow_rpc_message *message)
{
    /* Jansson takes a NUL byte after a number for white space. */
    bool has_nul = message->whole.bytes && memchr(message->whole.bytes, 0, message->whole.length);
    json_t *parsed = has_nul ? NULL : ow_span_parse(message->whole);
    REQUIRE(!parsed || ow_span_is_json(message->whole), "valid JSON is taken for none");
    if (message->flaw) {
        require_refusable(message);
    } else {
        REQUIRE(message->kind == OW_RPC_RESPONSE || message->method, "a request has no method");
        REQUIRE(message->kind != OW_RPC_REQUEST || message->key, "a request has no id");
        require_exact_edit(message->whole, parsed);
    }
    json_decref(parsed);
}

static void take(void *transcript, const struct ow_rpc_message *message)
{
    check(message);
    ow_text_printf(transcript, "%d %zu %s %s %s\n", (int)message->kind, message->whole.length,
                   message->key ? message->key : "-", message->method ? message->method : "-",
                   message->flaw ? message->flaw : "-");
}

static char *read_in_pieces(const struct ow_text *input, size_t bytes_max, size_t piece)
{
    struct ow_text transcript = {0};
    struct ow_rpc_framer framer = {.bytes_max = bytes_max, .take = take, .context = &transcript};
    for (size_t at = 0; at < input->length; at += piece) {
        size_t left = input->length - at;
        ow_rpc_framer_feed(&framer, input->bytes + at, left < piece ? left : piece);
        REQUIRE(framer.is_too_long || framer.line.length <= bytes_max, "too much is kept");
    }
    ow_rpc_framer_feed(&framer, "\n", 1);
    return ow_text_take(&transcript);
}

void fuzz(const struct ow_text *input)
{
    static const size_t limits[] = {LOW_LIMIT, HIGH_LIMIT};
    for (size_t i = 0; i < OW_COUNT(limits); i++) {
        char *at_once = read_in_pieces(input, limits[i], input->length);
        char *in_pieces = read_in_pieces(input, limits[i], 1 + input->length % 7);
        REQUIRE(ow_same(at_once, in_pieces), "at once:\n%sin pieces:\n%s", at_once, in_pieces);
        free(at_once);
        free(in_pieces);
    }
}
