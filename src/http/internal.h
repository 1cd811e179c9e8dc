/* What the files of the HTTP server share. */
#pragma once

#include <event2/buffer.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <sys/queue.h>

#include "http/server.h"

enum {
    OW_BUFFERED_BYTES_MAX = 256 << 10, /* Of a stream, in each direction. */
    OW_SHORT_BODY_BYTES = 64 << 10,
};

struct ow_http_server {
    struct ow_http_options options;
    struct event_base *loop;
    struct MHD_Daemon *library;
    struct evconnlistener *listener; /* NULL once the server is stopping. */
    struct event *ready;             /* The library has sockets to look at. */
    struct event *soon;              /* It has other work. */
    int still_runs; /* Of the library, since a request last moved on; see server.c. */
    struct event *each_second;
    char *url;
    LIST_HEAD(, ow_connection) connections;
    size_t count;
    size_t served;        /* The others came past the cap, and are being refused. */
    size_t waiting_bytes; /* Of the bodies that no handler has had yet. */
    void (*stopped)(void *context);
    void *stopped_context;
};

struct ow_connection {
    LIST_ENTRY(ow_connection) link;
    struct ow_http_server *server;
    struct MHD_Connection *library;
    int socket;
    char address[INET6_ADDRSTRLEN];
    struct ow_exchange *exchange; /* NULL between requests. */
    struct bufferevent *direct;   /* See direct.c. */
    struct MHD_UpgradeResponseHandle *upgrade;
    int age_seconds;
    int seconds_left;
    size_t moved_bytes; /* In this period. */
    bool is_surplus;
    bool is_suspended;
    bool is_dropped;
};

enum ow_reception { OW_AWAITS_HEAD, OW_AWAITS_BODY, OW_RECEIVED };
enum ow_delivery { OW_UNANSWERED, OW_ANSWER_BEGUN, OW_ANSWER_WHOLE, OW_ANSWER_CUT };

/* It is freed once it has neither its connection nor a holder. */
struct ow_exchange {
    struct ow_connection *connection;
    bool is_held;
    struct event *notice; /* NULL unless it is watched. */
    void (*changed)(void *context);
    void *context;

    enum ow_reception reception;
    struct ow_text head; /* A message. Until OW_AWAITS_BODY, only its target. */
    size_t head_bytes;
    struct evbuffer *input;
    size_t waiting_bytes;
    struct event *patience; /* Set if the body streams: when to hand it over unfinished. */
    bool is_head_request;
    bool reads_chunks;

    enum ow_delivery delivery;
    int status;
    uint64_t length;
    bool is_in_chunks;
    struct ow_text headers;
    struct evbuffer *output;
    int runs_lingered;
};

/* server.c */
void ow_server_run_soon(struct ow_http_server *server);
void ow_server_note_move(struct ow_http_server *server); /* In the library's callbacks. */
bool ow_server_lets_linger(const struct ow_http_server *server, struct ow_exchange *exchange);

/* connection.c */
void ow_connection_notice(void *server, struct MHD_Connection *library, void **state,
                          enum MHD_ConnectionNotificationCode news);
struct ow_connection *ow_connection_of(struct MHD_Connection *library);
void ow_connection_start_period(struct ow_connection *connection);
void ow_connection_sweep(struct ow_connection *connection);   /* Once a second. */
void ow_connection_suspend(struct ow_connection *connection); /* Only in the library's callbacks. */
void ow_connection_resume(struct ow_connection *connection);
void ow_connection_drop(struct ow_connection *connection);
bool ow_connection_has_client(const struct ow_connection *connection);

/* reception.c; the first three are the library's callbacks. */
void *ow_receive_target(void *unused, const char *target, struct MHD_Connection *library);
enum MHD_Result ow_receive(void *unused, struct MHD_Connection *library, const char *path,
                           const char *method, const char *version, const char *bytes,
                           size_t *length, void **state);
void ow_request_ended(void *unused, struct MHD_Connection *library, void **state,
                      enum MHD_RequestTerminationCode how);
void ow_refuse_request(struct ow_connection *connection, json_t *problem); /* Takes `problem`. */

/* exchange.c */
void ow_exchange_attach(struct ow_connection *connection);
void ow_exchange_detach(struct ow_connection *connection);
void ow_exchange_stop_waiting(struct ow_exchange *exchange);
void ow_exchange_notify(const struct ow_exchange *exchange);
size_t ow_exchange_unsent_bytes(const struct ow_exchange *exchange);

/* delivery.c */
enum MHD_Result ow_deliver(struct ow_connection *connection);

/* direct.c */
void ow_direct_flush(struct ow_connection *connection);
void ow_direct_upgrade(void *context, struct MHD_Connection *library, void *state,
                       const char *bytes, size_t length, MHD_socket descriptor,
                       struct MHD_UpgradeResponseHandle *upgrade);
