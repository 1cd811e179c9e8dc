#include "base/secrets.h"

#include <string.h>

#include "base/digest.h"
#include "base/json_write.h"
#include "unit.h"

static void an_echoed_secret_is_hidden(void **unused)
{
    static const struct {
        const char *name, *input;
        size_t bytes_max;
        const char *want;
    } rows[] = {
        {"each time it appears", "sesame and sesame", 80, "[hidden] and [hidden]"},
        {"whole, when it holds another", "sesame-street", 80, "[hidden]"},
        {"in a URL", "?key=p%22w%20d", 80, "?key=[hidden]"},
        {"in JSON", "{\"key\":\"p\\\"w d\"}", 80, "{\"key\":\"[hidden]\"}"},
        {"in JSON that escapes slashes", "\"ab\\/cd\\/\"", 80, "\"[hidden]\""},
        {"before the cut, which leaves no half", "is sesame-street", 10, "is [hid…"},
        {"unless it is too short to be one", "the end", 80, "the end"},
    };
    static const char *const values[] = {"sesame", "sesame-street", "p\"w d", "ab/cd/", "the"};
    struct ow_secrets secrets = {0};
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(values); i++)
        ow_secrets_add(&secrets, values[i]);
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        char *got =
            ow_secrets_excerpt(&secrets, rows[i].input, strlen(rows[i].input), rows[i].bytes_max);
        if (!ow_same(got, rows[i].want))
            fail_msg("%s: got %s", rows[i].name, got);
        free(got);
    }
    ow_secrets_free(&secrets);
}

static void a_secret_is_hidden_at_any_depth_and_after_a_nul(void **unused)
{
    struct ow_secrets secrets = {0};
    json_t *value = json_loads("{\"a\":[1,{\"b\":\"\\u0000sesame\"}]}", JSON_ALLOW_NUL, NULL);
    (void)unused;
    ow_secrets_add(&secrets, "sesame");
    ow_secrets_hide_in(&secrets, value);
    char *got = ow_json_write(value);
    assert_string_equal(got, "{\"a\":[1,{\"b\":\"\\u0000[hidden]\"}]}");
    free(got);
    json_decref(value);
    ow_secrets_free(&secrets);
}

static void a_token_equals_only_itself(void **unused)
{
    struct ow_hex token = ow_random_hex(32);
    (void)unused;
    assert_int_equal(strspn(token.text, "0123456789abcdef"), 32);
    assert_true(ow_same_secret(token.text, token.text));
    assert_false(ow_same_secret(token.text, ow_random_hex(32).text));
    assert_false(ow_same_secret(token.text, ""));
}

static void sha256_agrees_with_the_example_of_fips_180(void **unused)
{
    (void)unused;
    assert_string_equal(ow_sha256("abc", 3).text,
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_echoed_secret_is_hidden),
        cmocka_unit_test(a_secret_is_hidden_at_any_depth_and_after_a_nul),
        cmocka_unit_test(a_token_equals_only_itself),
        cmocka_unit_test(sha256_agrees_with_the_example_of_fips_180),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
