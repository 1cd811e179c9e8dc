#include "doors/cli/client/client.h"

#include "article/source/attachments.h"
#include "base/json.h"
#include "core/identity.h"
#include "doors/cli/values.h"
#include "doors/problem.h"

struct ow_response ow_response_of_error(const struct ow_error *err)
{
    return (struct ow_response){.body = ow_problem_from_error(err)};
}

static struct ow_response put_part(ow_asking *asking, void *context, const struct ow_ask *ask,
                                   const char *digest)
{
    struct ow_text bytes = {0};
    struct ow_error err;
    const struct ow_ask put = {
        .kind = OW_ASK_PUT_FILE, .reference = {ask->reference.caller, digest}, .bytes = &bytes};
    struct ow_response answer = ow_attachment_read_part(ask->parts, digest, &bytes, &err) == OW_OK
                                    ? asking(context, &put)
                                    : ow_response_of_error(&err);
    ow_text_free(&bytes);
    return answer;
}

struct ow_response ow_ask_with_files(ow_asking *asking, void *context, const struct ow_ask *ask)
{
    struct ow_response first = asking(context, ask);
    const json_t *missing = json_object_get(first.body, "missing_files");
    if (!ask->parts || !missing)
        return first;
    struct ow_response put = {.ok = true};
    for (size_t i = 0; put.ok && i < json_array_size(missing); i++) {
        json_decref(put.body);
        const char *digest = json_string_value(json_array_get(missing, i));
        put = put_part(asking, context, ask, digest ? digest : "");
    }
    json_decref(first.body);
    if (!put.ok)
        return put;
    json_decref(put.body);
    return asking(context, ask);
}

enum ow_code ow_ask_complete(const struct ow_cli *cli, struct ow_ask *ask, struct ow_error *err)
{
    bool has_server = cli->options[OW_OPTION_SERVER] != NULL;
    ask->reference.caller = ow_cli_option(cli, OW_OPTION_CALLER);
    /* Only a new id is checked, since the proxy's keys have more characters. */
    const char *new_id = ow_ask_submits(ask) ? ask->reference.id : NULL;
    if (ow_cli_wait(cli, &ask->wait_ms, err) != OW_OK ||
        (new_id && ow_id_check(new_id, err) != OW_OK))
        return err->code;
    if (has_server && ow_ask_submits(ask) && ask->reference.caller)
        return ow_fail(err, OW_INVALID,
                       "with --server, $ONCEWARD_TOKEN says who submits; drop --caller");
    if (!has_server && cli->options[OW_OPTION_CA_FILE])
        return ow_fail(
            err, OW_INVALID,
            "--ca-file is for --server; a destination's authorities go in the configuration");
    return OW_OK;
}

struct ow_response ow_client_ask(struct ow_cli *cli, const struct ow_ask *ask)
{
    struct ow_error err;
    struct ow_ask whole = *ask;
    if (ow_ask_complete(cli, &whole, &err) != OW_OK)
        return ow_response_of_error(&err);
    return cli->options[OW_OPTION_SERVER] ? ow_ask_server(cli, &whole) : ow_ask_engine(cli, &whole);
}

json_t *ow_client_list_all(struct ow_cli *cli, enum ow_ask_kind kind, json_t *filter, json_t *items)
{
    json_t *problem = NULL;
    ow_json_set_text(filter, "limit", "1000");
    for (bool has_more = true; has_more;) {
        struct ow_response page =
            ow_client_ask(cli, &(struct ow_ask){.kind = kind, .body = filter});
        problem = page.ok ? NULL : json_incref(page.body);
        has_more = page.ok && ow_json_text(page.body, "next");
        json_array_extend(
            items, json_object_get(page.body, kind == OW_ASK_LIST ? "operations" : "articles"));
        json_object_set(filter, "after", json_object_get(page.body, "next"));
        json_decref(page.body);
    }
    json_decref(filter);
    return problem;
}
