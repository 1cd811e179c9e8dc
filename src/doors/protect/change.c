#include "doors/protect/change.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/json.h"
#include "doors/protect/places.h"
#include "doors/protect/rewrite.h"
#include "doors/protect/server.h"

enum { NAME_BYTES_MAX = 40 };

/* The server in hand. */
struct server {
    const struct ow_place *place;
    json_t *entry;
    struct ow_jsonc document;
    json_t *report;
};

static struct ow_hex identity_of(const json_t *entry)
{
    json_t *words = ow_server_identity(entry);
    struct ow_hex digest = ow_sha256_of_json(words);
    json_decref(words);
    return digest;
}

void ow_change_reserve_names(const struct ow_jsonc *document, json_t *names)
{
    size_t count = 0;
    struct ow_place *places = ow_places_in(document->root, &count);
    for (size_t i = 0; i < count; i++) {
        json_t *entry = ow_span_parse(places[i].entry);
        if (ow_server_is_wrapped(entry) && ow_server_option(entry, "--name"))
            ow_json_set_text(names, ow_server_option(entry, "--name"), identity_of(entry).text);
        json_decref(entry);
    }
    ow_places_free(places, count);
}

/* Two servers under one name would hold each other's calls, and share their settings. */
static char *take_name(json_t *names, const char *wanted, const char *identity)
{
    struct ow_text name = {0};
    for (; *wanted && name.length < NAME_BYTES_MAX; wanted++) {
        if (isalnum((unsigned char)*wanted) || (name.length > 0 && strchr("._-", *wanted)))
            ow_text_add_bytes(&name, wanted, 1);
        else if (name.length > 0 && !ow_ends_with(name.bytes, "-"))
            ow_text_add(&name, "-");
    }
    name.length -= name.length > 0 && ow_ends_with(name.bytes, "-");
    ow_text_add(&name, name.length > 0 ? "" : "server");
    const char *holder = ow_json_text(names, name.bytes);
    if (holder && !ow_same(holder, identity))
        ow_text_printf(&name, "-%.8s", identity);
    ow_json_set_text(names, name.bytes, identity);
    return ow_text_take(&name);
}

static json_t *describe(const json_t *entry)
{
    char *shown = ow_server_shown(entry);
    const char *name = ow_server_is_wrapped(entry) ? ow_server_option(entry, "--name") : NULL;
    json_t *line =
        name ? json_sprintf("%s wrap --name %s %s %s", ow_json_text(entry, "command"), name,
                            ow_server_option(entry, "--url") ? "--url" : "--", shown)
             : json_string(shown);
    free(shown);
    return line;
}

static const char *note_on(const json_t *entry)
{
    if (!json_object_get(entry, "url"))
        return NULL;
    if (json_object_size(json_object_get(entry, "headers")) == 0)
        return "If you sign in to it, run `onceward login --url URL` with its URL.";
    return "The values of its headers move to `env`.";
}

/* Both return why the server stays as it is, or NULL. */
static const char *wrap(struct ow_change *change, struct server *server)
{
    const struct ow_text *text = &server->document.text;
    const char *obstacle = ow_server_obstacle(server->entry);
    if (obstacle)
        return obstacle;
    if (ow_utf8_prefix(text->bytes, text->length) < text->length)
        return "a comment in it is not UTF-8";
    struct ow_hex identity = identity_of(server->entry);
    char *name = take_name(change->names, server->place->name, identity.text);
    json_t *receipt = json_pack("{s:s, s:s*, s:s, s:s, s:s, s:s}", "file", change->file, "project",
                                server->place->project, "server", server->place->name, "name", name,
                                "identity", identity.text, "before", text->bytes);
    ow_rewrite_wrap(&server->document, server->entry, change->program, name);
    ow_json_set_text(receipt, "after", text->bytes);
    json_array_append_new(change->receipts, receipt);
    free(name);
    ow_json_set_text(server->report, "note", note_on(server->entry));
    return NULL;
}

/* The closest receipt, since the server may have been renamed, or its project moved. */
static json_t *receipt_of(const struct ow_change *change, const struct server *server)
{
    json_t *best = NULL;
    int best_fit = -1;
    for (size_t i = 0; i < json_array_size(change->known); i++) {
        json_t *receipt = json_array_get(change->known, i);
        const char *file = ow_json_text(receipt, "file");
        bool is_here = ow_same(file, change->file);
        int fit = 4 * is_here +
                  2 * ow_same(ow_json_text(receipt, "project"), server->place->project) +
                  ow_same(ow_json_text(receipt, "server"), server->place->name);
        if (fit > best_fit &&
            ow_same(ow_json_text(receipt, "name"), ow_server_option(server->entry, "--name")) &&
            (is_here || access(file, F_OK) != 0)) {
            best = receipt;
            best_fit = fit;
        }
    }
    return best;
}

static const char *unwrap(struct ow_change *change, struct server *server)
{
    if (!server->entry)
        return ow_server_obstacle(NULL);
    if (!ow_server_is_wrapped(server->entry))
        return "it is not wrapped";
    json_t *receipt = receipt_of(change, server);
    if (!receipt)
        return "`protect` did not wrap it on this machine";
    struct ow_jsonc before;
    ow_jsonc_open(&before, ow_span_of(ow_json_text(receipt, "before")));
    json_t *original = ow_span_parse(before.root);
    bool is_untouched =
        original && ow_same(ow_json_text(receipt, "after"), server->document.text.bytes);
    bool is_undone = is_untouched || ow_rewrite_unwrap(&server->document, server->entry, original);
    json_decref(original);
    ow_jsonc_close(is_untouched ? &server->document : &before);
    if (is_untouched)
        server->document = before;
    if (!is_undone)
        return "its `args` were changed in a way that only you can undo";
    json_array_append(change->receipts, receipt);
    return NULL;
}

static void plan_server(struct ow_change *change, const struct ow_place *place,
                        struct ow_span written)
{
    struct server server = {
        .place = place,
        .entry = ow_span_parse(place->entry),
        .report = json_pack("{s:s, s:s*}", "server", place->name, "project", place->project)};
    ow_jsonc_open(&server.document, written);
    const char *reason = change->undoes ? unwrap(change, &server) : wrap(change, &server);
    ow_json_set_text(server.report, "action",
                     reason           ? "leave"
                     : change->undoes ? "unwrap"
                                      : "wrap");
    ow_json_set_text(server.report, "reason", reason);
    if (!reason) {
        json_t *result = ow_span_parse(server.document.root);
        json_object_set_new(server.report, "from", describe(server.entry));
        json_object_set_new(server.report, "to", describe(result));
        json_decref(result);
    }
    ow_text_add_bytes(&change->after, server.document.text.bytes, server.document.text.length);
    json_array_append_new(change->servers, server.report);
    ow_jsonc_close(&server.document);
    json_decref(server.entry);
}

void ow_change_plan(struct ow_change *change, const struct ow_jsonc *document)
{
    size_t count = 0;
    struct ow_place *places = ow_places_in(document->root, &count);
    const char *rest = document->text.bytes;
    change->servers = json_array();
    change->receipts = json_array();
    for (size_t i = 0; i < count; i++) {
        struct ow_span written = ow_jsonc_written(document, places[i].entry);
        ow_text_add_bytes(&change->after, rest, (size_t)(written.bytes - rest));
        plan_server(change, &places[i], written);
        rest = written.bytes + written.length;
    }
    ow_text_add(&change->after, rest);
    ow_places_free(places, count);
}
