/* A client's configuration, through `protect` and back. */
#include <string.h>

#include "doors/protect/change.h"
#include "fuzz.h"

static void release(struct ow_change *change)
{
    ow_text_free(&change->after);
    json_decref(change->servers);
    json_decref(change->receipts);
}

/* It undoes if there are `receipts`. */
static struct ow_change plan(const struct ow_text *text, const json_t *receipts)
{
    struct ow_change change = {.file = "/mcp.json",
                               .program = "onceward",
                               .undoes = receipts != NULL,
                               .known = receipts,
                               .names = json_object()};
    struct ow_jsonc document;
    REQUIRE(ow_jsonc_open(&document, ow_span_of_text(text)) == 0, "not JSON: %s", text->bytes);
    ow_change_reserve_names(&document, change.names);
    ow_change_plan(&change, &document);
    require_sound_json(change.servers);
    ow_jsonc_close(&document);
    json_decref(change.names);
    return change;
}

static size_t bytes_in_comments(const struct ow_text *text)
{
    struct ow_jsonc document;
    size_t count = 0;
    REQUIRE(ow_jsonc_open(&document, ow_span_of_text(text)) == 0, "not JSON: %s", text->bytes);
    for (size_t at = 0; at < text->length; at++)
        count += document.bare[at] != text->bytes[at] && !strchr("\t\r\n", text->bytes[at]);
    ow_jsonc_close(&document);
    return count;
}

/* With a key twice, no receipt can say which of the two it is for. */
static bool has_twins(const json_t *servers)
{
    for (size_t i = 0; i < json_array_size(servers); i++)
        for (size_t k = 0; k < i; k++)
            if (ow_same(ow_json_text(json_array_get(servers, i), "server"),
                        ow_json_text(json_array_get(servers, k), "server")))
                return true;
    return false;
}

void fuzz(const struct ow_text *input)
{
    struct ow_jsonc document;
    size_t faulty_line = ow_jsonc_open(&document, ow_span_of_text(input));
    ow_jsonc_close(&document);
    if (faulty_line > 0)
        return;
    struct ow_change first = plan(input, NULL);
    struct ow_change second = plan(&first.after, NULL);
    struct ow_change undone = plan(&first.after, first.receipts);
    REQUIRE(ow_same(second.after.bytes, first.after.bytes), "wrapped twice: %s",
            second.after.bytes);
    REQUIRE(has_twins(first.servers) || ow_same(undone.after.bytes, input->bytes), "undone as: %s",
            undone.after.bytes);

    /* As if the user had edited each server since. */
    for (size_t i = 0; i < json_array_size(first.receipts); i++)
        json_object_del(json_array_get(first.receipts, i), "after");
    struct ow_change edited = plan(&first.after, first.receipts);
    REQUIRE(bytes_in_comments(&first.after) == bytes_in_comments(input) &&
                bytes_in_comments(&edited.after) == bytes_in_comments(input),
            "a comment is lost: %s\n%s", first.after.bytes, edited.after.bytes);
    release(&edited);
    release(&undone);
    release(&second);
    release(&first);
}
