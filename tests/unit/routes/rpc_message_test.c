/* Framing and reading, which take any bytes. */
#include "routes/mcp/protocol/message.h"

#include <string.h>

#include "base/json.h"
#include "unit.h"

enum { BYTES_MAX = 100 };

#define TEN "aaaaaaaaaa"
#define LONG TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN

static void describe(void *text, const struct ow_rpc_message *message)
{
    static const char *const kinds[] = {"request", "notification", "response", "rubbish"};
    ow_text_printf(text, "%s%s %s %s;", message->flaw ? "flawed " : "", kinds[message->kind],
                   message->key ? message->key : "-", message->method ? message->method : "-");
    if (message->flaw)
        assert_null(message->params.bytes);
}

static char *frame(const char *bytes, size_t length, size_t piece)
{
    struct ow_text seen = {0};
    struct ow_rpc_framer framer = {.bytes_max = BYTES_MAX, .take = describe, .context = &seen};
    for (size_t at = 0; at < length; at += piece)
        ow_rpc_framer_feed(&framer, bytes + at, piece < length - at ? piece : length - at);
    ow_rpc_framer_feed(&framer, "\n", 1);
    return ow_text_take(&seen);
}

static const struct {
    const char *name, *stream, *seen;
} rows[] = {
    {"an id keeps its type", "{\"id\":0,\"method\":\"a\"}\n{\"id\":\"0\",\"result\":{}}",
     "request 0 a;response \"0\" -;"},
    {"a mark, CRLF and blank lines are nothing", "\uFEFF{\"method\":\"a\"}\r\n\r\n \n",
     "notification - a;"},
    {"escapes hide no method", "{\"id\":1,\"\\u006dethod\":\"tools\\/call\"}",
     "request 1 tools/call;"},
    {"the last of two members counts", "{\"id\":1,\"method\":\"a\",\"method\":\"b\"}",
     "request 1 b;"},
    {"what Jansson refuses is still read",
     "{\"id\":1,\"result\":[\"\\ud800\",123456789012345678901234567890]}", "response 1 -;"},
    {"a batch is refused", "[{\"id\":1,\"method\":\"a\"}]", "flawed rubbish - -;"},
    {"two messages on a line are refused", "{\"method\":\"a\"}{\"method\":\"b\"}",
     "flawed rubbish - -;"},
    {"a line that breaks off still names its id", "{\"id\":7,\"result\":{\"a\":[1,",
     "flawed response 7 -;"},
    {"also in a string", "{\"id\":7,\"result\":\"ab", "flawed response 7 -;"},
    {"a long line names its own id, and spoils no other",
     "{\"result\":{\"id\":1,\"t\":\"}\\\"" LONG "\"},\"id\":2}\n{\"id\":3,\"error\":{}}",
     "flawed response 2 -;response 3 -;"},
};

static void a_stream_reads_the_same_however_it_is_cut(void **unused)
{
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        for (size_t piece = 1; piece <= strlen(rows[i].stream); piece++) {
            char *seen = frame(rows[i].stream, strlen(rows[i].stream), piece);
            if (!ow_same(seen, rows[i].seen))
                fail_msg("%s, in pieces of %zu: %s", rows[i].name, piece, seen);
            free(seen);
        }
    }
}

static void check_damaged(const char *bytes, size_t length)
{
    char *whole = frame(bytes, length, length);
    char *in_pieces = frame(bytes, length, 3);
    assert_string_equal(whole, in_pieces);
    free(whole);
    free(in_pieces);

    json_t *value = ow_span_parse((struct ow_span){bytes, length});
    struct ow_rpc_message message = ow_rpc_read((struct ow_span){bytes, length});
    if (value)
        assert_true(ow_span_is_json(message.whole));
    ow_rpc_message_free(&message);
    json_decref(value);
}

static void any_one_damaged_byte_is_survived(void **unused)
{
    (void)unused;
    static const char damage[] = "\"\\{}[],: 0\n\xff";
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        size_t length = strlen(rows[i].stream);
        char *bytes = ow_alloc(length, 1); /* With no NUL after it, for the sanitizer. */
        for (size_t at = 0; at < length * sizeof damage; at++) {
            memcpy(bytes, rows[i].stream, length);
            bytes[at / sizeof damage] = damage[at % sizeof damage];
            check_damaged(bytes, length);
        }
        free(bytes);
    }
}

static void an_edit_touches_one_member(void **unused)
{
    (void)unused;
    static const struct {
        const char *object, *value, *edited;
    } edits[] = {
        {"{\"x\":1.50}", "2", "{\"x\":1.50,\"a\":{\"b\":2}}"},
        {"{ \"a\" : { \"b\" : 1 , \"c\" : [ 1 ] } }", "2", "{\"a\":{\"b\":2,\"c\":[ 1 ]}}"},
        {"{\"a\":null}", "2", "{\"a\":{\"b\":2}}"},
        {"{\"a\":{\"b\":1,\"c\":2,\"\\u0062\":3}}", NULL, "{\"a\":{\"c\":2}}"},
        {"{}", NULL, "{}"},
    };
    for (size_t i = 0; i < OW_COUNT(edits); i++) {
        struct ow_text text = {0};
        ow_text_add_edited(&text, ow_span_of(edits[i].object), OW_PATH("a", "b"),
                           edits[i].value ? ow_span_of(edits[i].value) : (struct ow_span){0});
        assert_string_equal(text.bytes, edits[i].edited);
        ow_text_free(&text);
    }
}

int main(void)
{
    ow_json_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_reads_the_same_however_it_is_cut),
        cmocka_unit_test(any_one_damaged_byte_is_survived),
        cmocka_unit_test(an_edit_touches_one_member),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
