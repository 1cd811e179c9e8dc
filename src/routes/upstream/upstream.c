/* Where the upstream is, and what its statuses mean. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/url.h"
#include "routes/upstream/internal.h"
#include "routes/url.h"

static bool has_part(CURLU *url, CURLUPart part)
{
    char *text = NULL;
    bool has = curl_url_get(url, part, &text, 0) == CURLUE_OK;
    curl_free(text);
    return has;
}

static enum ow_code read_url(struct ow_upstream *upstream, const char *text, struct ow_error *err)
{
    CURLU *url = upstream->url = ow_must(curl_url());
    bool is_http = ow_is_web_address(text);
    /* The text is not quoted back: it may hold a password. */
    if (!is_http || curl_url_set(url, CURLUPART_URL, text, 0) != CURLUE_OK)
        return ow_fail(err, OW_INVALID, "the upstream must be a URL such as http://127.0.0.1:3000");
    if (has_part(url, CURLUPART_USER) || has_part(url, CURLUPART_QUERY))
        return ow_fail(err, OW_INVALID,
                       "the upstream's URL may have neither credentials nor a query; each client "
                       "sends its own");
    char *path = NULL;
    curl_url_get(url, CURLUPART_PATH, &path, 0);
    upstream->prefix = ow_copy(ow_must(path));
    curl_free(path);
    if (ow_ends_with(upstream->prefix, "/"))
        upstream->prefix[strlen(upstream->prefix) - 1] = '\0';
    upstream->place = ow_url_host_and_port(text);
    return OW_OK;
}

enum ow_code ow_upstream_open(struct event_base *loop, const char *url, const char *ca_file,
                              const struct ow_limits *limits, struct ow_upstream **out,
                              struct ow_error *err)
{
    *out = NULL;
    if (ca_file && access(ca_file, R_OK) != 0)
        return ow_fail(err, OW_INVALID, "cannot read %s: %s", ca_file, strerror(errno));
    struct ow_upstream *upstream = ow_alloc(1, sizeof *upstream);
    upstream->loop = loop;
    upstream->limits = limits;
    upstream->ca_file = ow_copy(ca_file);
    upstream->transfers = ow_transfers_new(loop, ow_forward_ended);
    if (read_url(upstream, url, err) != OW_OK) {
        ow_upstream_close(upstream);
        return err->code;
    }
    *out = upstream;
    return OW_OK;
}

void ow_upstream_close(struct ow_upstream *upstream)
{
    if (!upstream)
        return;
    ow_forwards_close(upstream);
    curl_url_cleanup(upstream->url);
    ow_transfers_free(upstream->transfers);
    free(upstream->ca_file);
    free(upstream->place);
    free(upstream->prefix);
    free((void *)upstream->route.call.reading.rules);
    free(upstream);
}

const char *ow_upstream_place(const struct ow_upstream *upstream)
{
    return upstream->place;
}

const char *ow_upstream_prefix(const struct ow_upstream *upstream)
{
    return upstream->prefix;
}

const struct ow_route *ow_upstream_route(struct ow_upstream *upstream, int64_t timeout_ms,
                                         const json_t *not_applied)
{
    size_t count = json_array_size(not_applied);
    struct ow_verdict_rule *rules = ow_alloc(count + 4, sizeof *rules);
    for (size_t i = 0; i < count; i++) {
        int status = (int)json_integer_value(json_array_get(not_applied, i));
        rules[i] = (struct ow_verdict_rule){status, status, .verdict = OW_VERDICT_THROTTLED};
    }
    /* The client gets "accepted" or "see there" and follows it up, so no operator need look. */
    rules[count++] = (struct ow_verdict_rule){202, 202, .verdict = OW_VERDICT_APPLIED};
    rules[count++] = (struct ow_verdict_rule){301, 303, .verdict = OW_VERDICT_APPLIED};
    /* Locked, and too early. */
    rules[count++] = (struct ow_verdict_rule){423, 423, .verdict = OW_VERDICT_THROTTLED};
    rules[count++] = (struct ow_verdict_rule){425, 425, .verdict = OW_VERDICT_THROTTLED};
    upstream->route = (struct ow_route){.name = "upstream",
                                        .call = {.transport = OW_TRANSPORT_HTTP,
                                                 .timeout_ms = timeout_ms,
                                                 .reading = {.rules = rules, .rule_count = count}}};
    return &upstream->route;
}
