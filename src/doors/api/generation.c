#include "doors/api/generation.h"

#include "article/site/server.h"
#include "base/log.h"
#include "doors/mcp/host/host.h"
#include "doors/mcp/server.h"

enum ow_code ow_generation_new(struct event_base *loop, const struct ow_config *config,
                               struct ow_generation **out, struct ow_error *err)
{
    *out = ow_alloc(1, sizeof **out);
    **out = (struct ow_generation){
        .loop = loop,
        .config = config,
        .api.limits = config->limits,
        .sites = (struct ow_site_server **)ow_alloc(config->destination_count, sizeof(void *))};
    return ow_guard_open(config, &(*out)->api.guard, err);
}

void ow_generation_start(struct ow_generation *generation, const char *program)
{
    struct ow_api *api = &generation->api;
    api->mcp = ow_mcp_server_new(&(struct ow_mcp_options){
        generation->loop, api->engine, generation->config, OW_ANSWER_WITHIN_MS, false});
    api->host = ow_host_new(generation->loop, generation->config, program);
}

static void start_sites(struct ow_generation *generation)
{
    for (size_t i = 0; i < generation->config->destination_count; i++) {
        const struct ow_destination *destination = &generation->config->destinations[i];
        if (!destination->serves.folder)
            continue;
        generation->sites[i] = ow_site_server_start(generation->loop, &destination->serves);
        if (ow_site_server_listens(generation->sites[i]))
            OW_INFORM("serving the pages of %s at %s", destination->name, destination->serves.url);
        else
            OW_WARN("will serve the pages of %s once %s is free", destination->name,
                    destination->serves.listen);
    }
}

/* Not an error, so that a destination can be taken out without editing every caller. */
static void warn_of_idle_permissions(const struct ow_config *config)
{
    for (size_t i = 0; i < config->caller_count; i++)
        for (const char *const *may = config->callers[i].may; *may; may++)
            if (!ow_permission_is_known(config, *may))
                OW_WARN("callers.%s.may has \"%s\", which names no destination or intent",
                        config->callers[i].name, *may);
}

void ow_generation_go_public(struct ow_generation *generation)
{
    if (generation->config->caller_count == 0)
        OW_INFORM("the operator's token is in %s", generation->api.guard.token_path);
    warn_of_idle_permissions(generation->config);
    start_sites(generation);
}

void ow_generation_close_sites(struct ow_generation *generation)
{
    for (size_t i = 0; i < generation->config->destination_count; i++) {
        ow_site_server_free(generation->sites[i]);
        generation->sites[i] = NULL;
    }
}

static void tell_of_stop(evutil_socket_t unused, short events, void *context)
{
    (void)unused, (void)events;
    struct ow_generation *generation = context;
    generation->stopped(generation, generation->context);
}

static void on_part_stopped(void *context)
{
    struct ow_generation *generation = context;
    if (--generation->parts_running == 0)
        event_base_once(generation->loop, -1, EV_TIMEOUT, tell_of_stop, generation, NULL);
}

void ow_generation_stop(struct ow_generation *generation,
                        void (*stopped)(struct ow_generation *generation, void *context),
                        void *context)
{
    generation->stopped = stopped;
    generation->context = context;
    generation->parts_running = 2;
    ow_host_stop(generation->api.host, on_part_stopped, generation);
    ow_engine_stop(generation->api.engine, on_part_stopped, generation);
}

void ow_generation_free(struct ow_generation *generation)
{
    ow_generation_close_sites(generation);
    free((void *)generation->sites);
    ow_mcp_server_free(generation->api.mcp);
    ow_host_free(generation->api.host);
    ow_engine_close(generation->api.engine);
    ow_guard_free(&generation->api.guard);
    ow_config_free(generation->own_config);
    free(generation);
}
