#include "doors/cli/client/line.h"

#include "article/site/server.h"
#include "article/source/attachments.h"
#include "base/signals.h"

struct ow_line {
    struct ow_cli *cli;
    struct ow_progress *progress;
    struct event_base *loop;
    struct ow_signals *signals;
    size_t signal_count;
    struct ow_ask common; /* Only its kind, its caller and its wait. */

    CURLM *transfers; /* Either this, or the rest. */
    struct ow_engine *engine;
    bool has_stopped;
    struct ow_site_server **sites;
    size_t site_count;
};

struct request {
    struct ow_line *line;
    struct ow_ask whole;
    struct ow_ask out; /* `whole`, or the put of a part. */
    char *id;          /* If it was made here. */
    json_t *missing;   /* The digests of the parts to put; NULL until that is known. */
    size_t put_count;
    struct ow_text bytes;
    struct ow_http_transfer *transfer;
    struct ow_error fault;
    ow_line_reply *reply;
    void *context;
};

static void take_answer(struct request *request, struct ow_response answer);

static void on_fault(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct request *request = context;
    take_answer(request, ow_response_of_error(&request->fault));
}

static void on_reply(void *request, const struct ow_reply *reply)
{
    take_answer(request, ow_response_of_reply(reply));
}

static enum ow_code send_next(struct request *request, struct ow_error *err)
{
    struct ow_line *line = request->line;
    const char *caller = request->whole.reference.caller;
    const char *digest = json_string_value(json_array_get(request->missing, request->put_count++));
    const struct ow_ask put = {
        .kind = OW_ASK_PUT_FILE, .reference = {caller, digest}, .bytes = &request->bytes};
    request->out = digest ? put : request->whole;
    if (line->cli->was_interrupted)
        return ow_fail(err, OW_UNAVAILABLE,
                       "onceward was interrupted; nothing was recorded or sent");
    if (digest &&
        ow_attachment_read_part(request->whole.parts, digest, &request->bytes, err) != OW_OK)
        return err->code;
    if (line->engine) {
        const struct ow_listener listener = {.reply = on_reply,
                                             .context = request,
                                             .wait_ms = request->out.wait_ms,
                                             .stays_for_verdict = true};
        ow_engine_ask(line->engine, ow_ask_submits(&request->whole) ? caller : NULL, &request->out,
                      &listener);
        return OW_OK;
    }
    if (ow_server_request(line->cli, &request->out, &request->transfer, err) != OW_OK)
        return err->code;
    curl_easy_setopt(ow_http_handle(request->transfer), CURLOPT_PRIVATE, request);
    curl_multi_add_handle(line->transfers, ow_http_handle(request->transfer));
    return OW_OK;
}

static void go_on(struct request *request)
{
    if (send_next(request, &request->fault) != OW_OK)
        event_base_once(request->line->loop, -1, EV_TIMEOUT, on_fault, request, NULL);
}

static void take_answer(struct request *request, struct ow_response answer)
{
    json_t *missing = request->missing ? NULL : json_object_get(answer.body, "missing_files");
    ow_text_free(&request->bytes);
    if (missing) {
        request->missing = json_incref(missing);
        request->put_count = 0;
    }
    if (missing || (answer.ok && request->out.kind == OW_ASK_PUT_FILE)) {
        json_decref(answer.body);
        go_on(request);
        return;
    }
    request->reply(request->context, answer);
    json_decref(request->missing);
    free(request->id);
    free(request);
}

void ow_line_ask(struct ow_line *line, const struct ow_ask *ask, ow_line_reply *reply,
                 void *context)
{
    struct request *request = ow_alloc(1, sizeof *request);
    *request = (struct request){.line = line, .whole = *ask, .reply = reply, .context = context};
    if (!ask->reference.caller)
        request->whole.reference.caller = line->common.reference.caller;
    request->whole.wait_ms = line->common.wait_ms;
    /* With the id known beforehand, a lost answer can be asked about. */
    if (line->transfers && ask->kind == OW_ASK_SUBMIT && !ask->reference.id)
        request->whole.reference.id = request->id = ow_id_new("op");
    go_on(request);
}

static bool take_finished_transfers(struct ow_line *line)
{
    bool has_any = false;
    curl_multi_perform(line->transfers, &(int){0});
    for (const CURLMsg *done; (done = curl_multi_info_read(line->transfers, &(int){0}));) {
        char *owner = NULL;
        CURLcode result = done->data.result;
        curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &owner);
        curl_multi_remove_handle(line->transfers, done->easy_handle);
        struct request *request = (void *)owner;
        take_answer(request,
                    ow_server_response(line->cli, &request->out, request->transfer, result));
        has_any = true;
    }
    return has_any;
}

void ow_line_turn(struct ow_line *line)
{
    if (line->engine) {
        ow_progress_turn(line->progress, line->loop);
        return;
    }
    if (!take_finished_transfers(line) &&
        event_base_get_num_events(line->loop, EVENT_BASE_COUNT_ACTIVE) == 0)
        curl_multi_poll(line->transfers, NULL, 0, OW_PROGRESS_TICK_MS, NULL);
    event_base_loop(line->loop, EVLOOP_NONBLOCK);
    ow_progress_tick(line->progress);
}

static void on_stopped(void *context)
{
    struct ow_line *line = context;
    line->has_stopped = true;
}

static void on_signal(void *context)
{
    struct ow_line *line = context;
    if (line->signal_count++ > 0)
        return;
    line->cli->was_interrupted = true;
    ow_progress_warn(line->progress, "Stopping once the attempts that are out have their answers. "
                                     "Another Ctrl-C leaves at once, and their outcomes unknown.");
    if (line->engine)
        ow_engine_stop(line->engine, on_stopped, line);
}

size_t ow_line_signals(const struct ow_line *line)
{
    return line->signal_count;
}

static enum ow_code open_engine(struct ow_line *line, const json_t *destinations,
                                struct ow_error *err)
{
    struct ow_cli *cli = line->cli;
    if (ow_cli_configure(cli, err) != OW_OK)
        return err->code;
    const struct ow_engine_options options = {.config = cli->config,
                                              .program = cli->program,
                                              .is_dry = line->common.kind == OW_ASK_DRY_RUN};
    if (ow_engine_open(line->loop, &options, &line->engine, err) != OW_OK)
        return err->code;
    for (size_t i = 0; i < json_array_size(destinations); i++) {
        const struct ow_destination *destination =
            ow_config_destination(cli->config, json_string_value(json_array_get(destinations, i)));
        if (!destination || !destination->serves.folder)
            continue;
        line->sites = ow_grow(line->sites, line->site_count, sizeof(void *));
        line->sites[line->site_count++] = ow_site_server_start(line->loop, &destination->serves);
    }
    return OW_OK;
}

enum ow_code ow_line_open(struct ow_cli *cli, const json_t *destinations, enum ow_ask_kind kind,
                          struct ow_progress *progress, struct ow_line **out, struct ow_error *err)
{
    struct ow_line *line = ow_alloc(1, sizeof *line);
    *line = (struct ow_line){
        .cli = cli, .progress = progress, .loop = ow_must(event_base_new()), .common.kind = kind};
    if (cli->options[OW_OPTION_SERVER])
        line->transfers = ow_must(curl_multi_init());
    if (ow_ask_complete(cli, &line->common, err) != OW_OK ||
        (!line->transfers && open_engine(line, destinations, err) != OW_OK)) {
        ow_line_close(line, false);
        return err->code;
    }
    line->signals = ow_signals_watch(line->loop, on_signal, line);
    *out = line;
    return OW_OK;
}

static bool is_busy(const struct ow_line *line)
{
    return line->engine && line->signal_count < 2 &&
           (ow_engine_has_notices_out(line->engine) ||
            (line->signal_count > 0 && !line->has_stopped));
}

void ow_line_close(struct ow_line *line, bool was_sent)
{
    while (is_busy(line))
        ow_line_turn(line);
    ow_progress_end(line->progress);
    bool has_served = false;
    for (size_t i = 0; i < line->site_count; i++) {
        has_served |= ow_site_server_listens(line->sites[i]);
        ow_site_server_free(line->sites[i]);
    }
    if (has_served && was_sent)
        ow_tell_of_serving(line->cli);
    ow_signals_free(line->signals);
    ow_engine_close(line->engine);
    curl_multi_cleanup(line->transfers);
    event_base_free(line->loop);
    free(line->sites);
    free(line);
}
