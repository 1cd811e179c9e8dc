/* Caps the connections of the site's server, which shares its descriptors with the ledger and the
 * routes. evhttp 2.1 has no such setting. */
#pragma once

#include <event2/http.h>
#include <event2/listener.h>

#define OW_SITE_CONNECTIONS_MAX 256

struct ow_gate;

/* Makes `http` accept from `listener`, which it then owns. Past the cap, readers wait in the
 * kernel's queue, and connections that have had a few seconds are closed to make room. */
struct ow_gate *ow_gate_open(struct evhttp *http, struct evconnlistener *listener);

void ow_gate_free(struct ow_gate *gate); /* Accepts NULL. Call it before evhttp_free(). */
