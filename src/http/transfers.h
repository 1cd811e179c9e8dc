/* libcurl's transfers, driven by the loop. They share connections, names and certificates. */
#pragma once

#include <curl/curl.h>
#include <event2/event.h>

struct ow_transfers;

/* Called with the handle's CURLOPT_PRIVATE when its transfer has ended. */
typedef void ow_transfer_ended(void *context, CURLcode code);

/* Starts libcurl up, which takes milliseconds: call it at the first use only. */
struct ow_transfers *ow_transfers_new(struct event_base *loop, ow_transfer_ended *ended);

/* Every handle must have been removed. */
void ow_transfers_free(struct ow_transfers *transfers);

void ow_transfers_add(struct ow_transfers *transfers, CURL *handle);

/* Whether or not its transfer has ended. */
void ow_transfers_remove(struct ow_transfers *transfers, CURL *handle);
