/* The quick reader of requests' bodies must agree with Jansson, or equal bodies would differ. */
#include "base/json_scan.h"

#include <string.h>

#include "base/json.h"
#include "unit.h"

static const struct {
    const char *name, *text;
    bool is_json;
} rows[] = {
    {"plain strings and space", " {\"a\" : [ \"b\" , { } , [ ] ] }\r\n", true},
    {"escapes in names and values", "{\"\\u0061\\n\":\"\\ud83d\\ude00\\u0000\"}", true},
    {"every kind of scalar", "[0,-1.5e3,9007199254740993,true,false,null,\"é\"]", true},
    {"a scalar alone", "\"a\"", true},
    {"nothing", "", false},
    {"a name twice, in two spellings", "{\"a\":1,\"\\u0061\":2}", false},
    {"a NUL in a name", "{\"a\\u0000\":1}", false},
    {"a name that is no string", "{1:2}", false},
    {"a last comma", "[1,]", false},
    {"the wrong closer", "[1}", false},
    {"two values", "{} {}", false},
    {"bytes that are not UTF-8", "[\"\xff\"]", false},
    {"half a surrogate pair", "[\"\\ud800\"]", false},
    {"an integer past 64 bits", "[9223372036854775808]", true},
};

static void agrees_with_jansson(void **state)
{
    (void)state;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        size_t length = strlen(rows[i].text);
        json_t *parsed = NULL;
        ow_json_parse(rows[i].text, length, &parsed, &(struct ow_error){0});
        json_t *scanned = ow_scan_document(rows[i].text, length);
        if (rows[i].is_json ? !json_equal(scanned, parsed) : scanned || parsed)
            fail_msg("%s", rows[i].name);
        json_decref(scanned);
        json_decref(parsed);
    }
}

int main(void)
{
    ow_json_init();
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_jansson)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
