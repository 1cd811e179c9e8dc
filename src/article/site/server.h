/* Serves a folder of pages to readers, on the caller's event loop. */
#pragma once

#include <event2/event.h>
#include <stdbool.h>

#include "config/config.h"

/* It shares its descriptors with the ledger and the routes. */
enum { OW_SITE_CONNECTIONS_MAX = 256 };

struct ow_site_server;

/* Never NULL. `served->folder` is borrowed until the server is freed, and need not exist yet.
 * While the address is taken it keeps trying, since another onceward may serve there and then exit.
 */
struct ow_site_server *ow_site_server_start(struct event_base *base,
                                            const struct ow_served_folder *served);

/* Whether this process is the one that serves the folder now. */
bool ow_site_server_listens(const struct ow_site_server *server);

void ow_site_server_free(struct ow_site_server *server); /* Accepts NULL. */
