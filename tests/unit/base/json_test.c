#include "base/json.h"

#include <string.h>

#include "base/json_write.h"
#include "unit.h"

static void broken_json_is_refused_with_its_place(void **unused)
{
    static const struct {
        const char *name, *text, *says;
    } rows[] = {
        {"nothing at all", "", "not valid JSON"},
        {"a missing value", "{\n\"a\": }", "line 2"},
        {"a key given twice", "{\"a\":1,\"a\":2}", "duplicate"},
        {"text after the value", "{} {}", "column 4"},
        {"bytes that are not UTF-8", "\"\xFF\"", "0xff"},
        {"half a surrogate pair", "\"\\ud83d\"", "Unicode"},
        {"a long number that is none", "01234567890123456789012", "invalid"},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        json_t *value = NULL;
        struct ow_error err = {0};
        enum ow_code code = ow_json_parse(rows[i].text, strlen(rows[i].text), &value, &err);
        if (code != OW_INVALID || value || !strstr(err.message, rows[i].says))
            fail_msg("%s: \"%s\"", rows[i].name, err.message);
    }
}

static void depth_counts_the_deepest_branch(void **unused)
{
    static const struct {
        const char *text;
        size_t want;
    } rows[] = {{"1", 0}, {"[]", 1}, {"{\"a\":1}", 1}, {"[1,{\"a\":[[]]},[]]", 4}};
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        json_t *value = json_loads(rows[i].text, JSON_DECODE_ANY, NULL);
        assert_int_equal(ow_json_depth(value), rows[i].want);
        json_decref(value);
    }
}

static void a_pointer_finds_one_value_or_none(void **unused)
{
    static const char document[] = "{\"list\":[5,{\"id\":6}],\"\":0,\"a/b\":1,\"~1\":2,\"7\":3}";
    static const struct {
        const char *name, *pointer, *want;
    } rows[] = {
        {"the empty pointer is the whole", "", document},
        {"a slash alone is the empty key", "/", "0"},
        {"keys and indexes mix", "/list/1/id", "6"},
        {"~1 is a slash", "/a~1b", "1"},
        {"~01 is unescaped once", "/~01", "2"},
        {"digits are a key in an object", "/7", "3"},
        {"an index past the end", "/list/2", NULL},
        {"an index past any integer", "/list/18446744073709551616", NULL},
        {"a negative index", "/list/-1", NULL},
        {"an empty index", "/list/", NULL},
        {"a step into a number", "/7/a", NULL},
        {"no leading slash", "list", NULL},
    };
    (void)unused;
    json_t *root = json_loads(document, 0, NULL);
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        const json_t *found = ow_json_pointer(root, rows[i].pointer);
        char *got = found ? ow_json_write(found) : NULL;
        if (!ow_same(got, rows[i].want))
            fail_msg("%s: got %s", rows[i].name, got ? got : "nothing");
        free(got);
    }
    json_decref(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broken_json_is_refused_with_its_place),
        cmocka_unit_test(depth_counts_the_deepest_branch),
        cmocka_unit_test(a_pointer_finds_one_value_or_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
