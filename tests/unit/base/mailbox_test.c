#include "base/mailbox.h"

#include "base/json.h"
#include "base/text.h"
#include "unit.h"

/* As "name|address;" for each, or "refused". The caller frees it. */
static char *spell(const char *typed)
{
    json_t *mailboxes = ow_mailboxes_parse(typed);
    struct ow_text text = {0};
    ow_text_add(&text, mailboxes ? "" : "refused");
    for (size_t i = 0; i < json_array_size(mailboxes); i++)
        ow_text_printf(&text, "%s|%s;", ow_json_text(json_array_get(mailboxes, i), "name"),
                       ow_json_text(json_array_get(mailboxes, i), "address"));
    json_decref(mailboxes);
    return ow_text_take(&text);
}

static void addresses_are_read_as_people_write_them(void **unused)
{
    static const struct {
        const char *typed;
        const char *want;
    } rows[] = {
        {"a@x.test", "|a@x.test;"},
        {"  Ann Lée  <a+b@x.test> ", "Ann Lée|a+b@x.test;"},
        {"\"Lee, \\\"Ann\\\"\" <a@x.test>,b@x.test,", "Lee, \"Ann\"|a@x.test;|b@x.test;"},
        {"[\"a@x.test\", \"B <b@x.test>\"]", "|a@x.test;B|b@x.test;"},
        {"[Ops] Ann <a@x.test>", "[Ops] Ann|a@x.test;"},
        {"Zoë <zoë@Bücher.test>", "Zoë|zoë@xn--bcher-kva.test;"},
        {"a@faß.test, B@X_y.test", "|a@xn--fa-hia.test;|B@X_y.test;"},
        {"a@-ü.test", "refused"},
        {"a@x.test＞", "refused"},
        {"", "refused"},
        {"[]", "refused"},
        {"[1]", "refused"},
        {"ann", "refused"},
        {"a@", "refused"},
        {"a@x.test b@x.test", "refused"},
        {"Lee, Ann <a@x.test>", "refused"},
        {"Ann <a@x.test", "refused"},
        {"\"Ann <a@x.test>", "refused"},
        {"<a@x.test> NOTIFY=NEVER", "refused"},
        {"a@x.test\n", "refused"},
        {"Ann\r\nLee <a@x.test>", "refused"},
        {"[\"a@x.test\\u0000\"]", "refused"},
    };
    (void)unused;
    for (size_t i = 0; i < OW_COUNT(rows); i++) {
        char *got = spell(rows[i].typed);
        if (!ow_same(got, rows[i].want))
            fail_msg("%s: got %s, want %s", rows[i].typed, got, rows[i].want);
        free(got);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(addresses_are_read_as_people_write_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
