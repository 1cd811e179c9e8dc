/* The vectors marked RFC 8785 are from "JSON Canonicalization Scheme" by A. Rundgren, B. Jordan and
 * S. Erdtman, copyright 2020 IETF Trust and the authors. */
#include "base/json_write.h"

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "random.h"
#include "unit.h"

enum { SEEDS = 2000 };

static json_t *parse(const char *text)
{
    json_t *value = NULL;
    struct ow_error err;
    if (ow_json_parse(text, strlen(text), &value, &err) != OW_OK)
        fail_msg("%s: %s", text, err.message);
    return value;
}

/* Takes `value`. */
static char *canonical(json_t *value)
{
    struct ow_text text = {0};
    ow_text_add_canonical_json(&text, value);
    json_decref(value);
    return ow_text_take(&text);
}

static void numbers_are_those_of_rfc_8785_appendix_b(void **unused)
{
    static const struct {
        uint64_t bits;
        const char *want;
    } rows[] = {
        {0x0000000000000000, "0"},
        {0x8000000000000000, "0"},
        {0x0000000000000001, "5e-324"},
        {0x8000000000000001, "-5e-324"},
        {0x7fefffffffffffff, "1.7976931348623157e+308"},
        {0xffefffffffffffff, "-1.7976931348623157e+308"},
        {0x4340000000000000, "9007199254740992"},
        {0xc340000000000000, "-9007199254740992"},
        {0x4430000000000000, "295147905179352830000"},
        {0x44b52d02c7e14af5, "9.999999999999997e+22"},
        {0x44b52d02c7e14af6, "1e+23"},
        {0x44b52d02c7e14af7, "1.0000000000000001e+23"},
        {0x444b1ae4d6e2ef4e, "999999999999999700000"},
        {0x444b1ae4d6e2ef4f, "999999999999999900000"},
        {0x444b1ae4d6e2ef50, "1e+21"},
        {0x3eb0c6f7a0b5ed8c, "9.999999999999997e-7"},
        {0x3eb0c6f7a0b5ed8d, "0.000001"},
        {0x41b3de4355555553, "333333333.3333332"},
        {0x41b3de4355555554, "333333333.33333325"},
        {0x41b3de4355555555, "333333333.3333333"},
        {0x41b3de4355555556, "333333333.3333334"},
        {0x41b3de4355555557, "333333333.33333343"},
        {0xbecbf647612f3696, "-0.0000033333333333333333"},
        {0x43143ff3c1cb0959, "1424953923781206.2"},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        double number = 0;
        memcpy(&number, &rows[i].bits, sizeof number);
        char *got = canonical(json_real(number));
        assert_string_equal(got, rows[i].want);
        free(got);
    }
}

static void documents_have_one_canonical_form(void **unused)
{
    static const struct {
        const char *name, *input, *want;
    } rows[] = {
        {"RFC 8785, 3.2.2: numbers, strings and literals",
         "{\"numbers\": [333333333.33333331, 1E30, 4.50, 2e-3, 0.000000000000000000000000001],\n"
         " \"string\": \"\\u20ac$\\u000F\\u000aA'\\u0042\\u0022\\u005c\\\\\\\"\\/\",\n"
         " \"literals\": [null, true, false]}",
         "{\"literals\":[null,true,false],\"numbers\":[333333333.3333333,1e+30,4.5,0.002,1e-27],"
         "\"string\":\"€$\\u000f\\nA'B\\\"\\\\\\\\\\\"/\"}"},
        {"RFC 8785, 3.2.3: keys are in the order of their UTF-16 units",
         "{\"\\u20ac\": \"Euro Sign\", \"\\r\": \"Carriage Return\","
         " \"\\ufb33\": \"Hebrew Letter Dalet With Dagesh\", \"1\": \"One\","
         " \"\\ud83d\\ude00\": \"Emoji: Grinning Face\", \"\\u0080\": \"Control\","
         " \"\\u00f6\": \"Latin Small Letter O With Diaeresis\"}",
         "{\"\\r\":\"Carriage Return\",\"1\":\"One\",\"\xC2\x80\":\"Control\","
         "\"ö\":\"Latin Small Letter O With Diaeresis\",\"€\":\"Euro Sign\","
         "\"😀\":\"Emoji: Grinning Face\",\"\uFB33\":\"Hebrew Letter Dalet With Dagesh\"}"},
        {"a key comes before its extensions", "{\"ab\":1,\"\":2,\"a\":3}",
         "{\"\":2,\"a\":3,\"ab\":1}"},
        {"objects in lists are sorted, and lists are not", "[{\"b\":1,\"a\":2},2,1]",
         "[{\"a\":2,\"b\":1},2,1]"},
        {"a whole real is an integer", "[1.0,1e2,-0.0,-0]", "[1,100,0,0]"},
        {"64-bit integers keep their digits", "[9007199254740993,-9223372036854775808]",
         "[9007199254740993,-9223372036854775808]"},
        {"a power of two takes its shorter neighbour", "5.9604644775390625e-8",
         "5.960464477539063e-8"},
        {"NUL is escaped and DEL is not", "\"a\\u0000b\\u007f\"", "\"a\\u0000b\x7F\""},
        {"text is not normalised", "\"A\\u030a\"", "\"A\u030A\""},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        char *got = canonical(parse(rows[i].input));
        if (!ow_same(got, rows[i].want))
            fail_msg("%s: got %s", rows[i].name, got);
        free(got);
    }
}

static void the_plain_form_keeps_what_the_caller_wrote(void **unused)
{
    static const char text[] = "{\"b\":0.1,\"a\":[1,1.0,{}]}";
    (void)unused;
    json_t *value = parse(text);
    char *got = ow_json_write(value);
    assert_string_equal(got, text);
    free(got);
    json_decref(value);
}

static void what_is_written_reads_back_as_the_same_value(void **unused)
{
    (void)unused;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        json_t *value = random_json(&(uint64_t){seed}, 4);
        char *text = ow_json_write(value);
        json_t *again = parse(text);
        if (!json_equal(value, again))
            fail_msg("seed %d: %s", (int)seed, text);
        json_decref(again);
        free(text);
        json_decref(value);
    }
}

static void another_spelling_has_the_same_canonical_form(void **unused)
{
    (void)unused;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        json_t *value = random_json(&(uint64_t){seed}, 4);
        char *respelled = json_dumps(value, JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_ENSURE_ASCII |
                                                JSON_ESCAPE_SLASH | JSON_INDENT(2));
        char *want = canonical(value);
        char *got = canonical(parse(respelled));
        if (!ow_same(got, want))
            fail_msg("seed %d: %s, not %s", (int)seed, got, want);
        free(got);
        free(want);
        free(respelled);
    }
}

static void check_survives(double number)
{
    char *text = canonical(json_real(number));
    if (strtod(text, NULL) != number)
        fail_msg("%a was written as %s", number, text);
    free(text);
}

static void no_two_reals_share_a_canonical_form(void **unused)
{
    (void)unused;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        check_survives(random_real(&(uint64_t){seed}));
    for (int exponent = -1074; exponent <= 1023; exponent++)
        check_survives(ldexp(1, exponent));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_those_of_rfc_8785_appendix_b),
        cmocka_unit_test(documents_have_one_canonical_form),
        cmocka_unit_test(the_plain_form_keeps_what_the_caller_wrote),
        cmocka_unit_test(what_is_written_reads_back_as_the_same_value),
        cmocka_unit_test(another_spelling_has_the_same_canonical_form),
        cmocka_unit_test(no_two_reals_share_a_canonical_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
