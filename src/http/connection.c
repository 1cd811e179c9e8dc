/* A client's connection, and the pace that it must keep. The library's own time-out measures only
 * silence, which one byte a second would beat. */
#include <errno.h>
#include <event2/bufferevent.h>
#include <netdb.h>

#include "http/internal.h"
#include "http/problem.h"

enum {
    IDLE_SECONDS = 60,
    TRANSFER_SECONDS = 10,
    /* A transfer that moved this much earns another period. No head is as long by default. */
    PROGRESS_BYTES_MIN = 128 << 10,
    TURN_SECONDS = 2, /* How long a connection may stay once the server is full. */
};

static struct ow_connection *add(struct ow_http_server *server, struct MHD_Connection *library)
{
    struct ow_connection *connection = ow_alloc(1, sizeof *connection);
    connection->server = server;
    connection->library = library;
    connection->socket =
        MHD_get_connection_info(library, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const struct sockaddr *peer =
        MHD_get_connection_info(library, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    getnameinfo(
        peer, peer->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6),
        connection->address, sizeof connection->address, NULL, 0, NI_NUMERICHOST);
    connection->seconds_left = TRANSFER_SECONDS;
    connection->is_surplus = server->served == server->options.connections_max;
    server->served += !connection->is_surplus;
    server->count++;
    LIST_INSERT_HEAD(&server->connections, connection, link);
    return connection;
}

static void let_go(struct ow_connection *connection)
{
    ow_exchange_detach(connection);
    if (connection->direct)
        bufferevent_free(connection->direct);
    connection->direct = NULL;
}

void ow_connection_notice(void *server, struct MHD_Connection *library, void **state,
                          enum MHD_ConnectionNotificationCode news)
{
    if (news == MHD_CONNECTION_NOTIFY_STARTED) {
        *state = add(server, library);
        return;
    }
    struct ow_connection *connection = *state;
    let_go(connection);
    connection->server->served -= !connection->is_surplus;
    connection->server->count--;
    LIST_REMOVE(connection, link);
    free(connection);
}

struct ow_connection *ow_connection_of(struct MHD_Connection *library)
{
    return MHD_get_connection_info(library, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

void ow_connection_suspend(struct ow_connection *connection)
{
    if (!connection->is_suspended)
        MHD_suspend_connection(connection->library);
    connection->is_suspended = true;
}

void ow_connection_resume(struct ow_connection *connection)
{
    if (connection->is_suspended)
        MHD_resume_connection(connection->library);
    if (connection->is_suspended || (connection->exchange && connection->exchange->runs_lingered))
        ow_server_run_soon(connection->server);
    connection->is_suspended = false;
}

/* The library closes it, once it finds the socket shut. */
void ow_connection_drop(struct ow_connection *connection)
{
    if (connection->is_dropped)
        return;
    connection->is_dropped = true;
    let_go(connection);
    shutdown(connection->socket, SHUT_RDWR);
    if (connection->upgrade)
        MHD_upgrade_action(connection->upgrade, MHD_UPGRADE_ACTION_CLOSE);
    ow_connection_resume(connection);
    ow_server_run_soon(connection->server);
}

bool ow_connection_has_client(const struct ow_connection *connection)
{
    char byte = 0;
    ssize_t peeked = recv(connection->socket, &byte, 1, MSG_PEEK);
    return peeked > 0 || (peeked < 0 && errno == EAGAIN);
}

void ow_connection_start_period(struct ow_connection *connection)
{
    connection->seconds_left = connection->exchange ? TRANSFER_SECONDS : IDLE_SECONDS;
    connection->moved_bytes = 0;
}

static json_t *problem_of_slowness(void)
{
    static const struct ow_problem_kind kind = {"invalid", 408, "The request is too slow"};
    char *detail = ow_format("the request is not whole, and less than %d bytes of it came in %d "
                             "seconds. Nothing was recorded",
                             PROGRESS_BYTES_MIN, TRANSFER_SECONDS);
    json_t *problem = ow_problem_new(&kind, detail);
    free(detail);
    return problem;
}

static void keep_pace(struct ow_connection *connection, const struct ow_exchange *exchange)
{
    bool is_arriving = exchange->reception != OW_RECEIVED;
    bool awaits_client = (is_arriving && !connection->is_suspended) ||
                         exchange->delivery > OW_ANSWER_BEGUN ||
                         ow_exchange_unsent_bytes(exchange) > 0;
    /* A stream may never end, and neither may a request that has had its answer. */
    bool is_last_period =
        (is_arriving && exchange->delivery > OW_ANSWER_BEGUN) ||
        (!connection->server->listener && (is_arriving || exchange->delivery == OW_ANSWER_BEGUN));
    if (!is_last_period && (!awaits_client || connection->moved_bytes >= PROGRESS_BYTES_MIN))
        ow_connection_start_period(connection);
    else if (--connection->seconds_left > 0)
        return;
    else if (is_arriving && exchange->delivery == OW_UNANSWERED && connection->server->listener)
        ow_refuse_request(connection, problem_of_slowness());
    else
        ow_connection_drop(connection);
}

void ow_connection_sweep(struct ow_connection *connection)
{
    const struct ow_http_server *server = connection->server;
    bool is_in_the_way =
        connection->is_surplus ||
        (server->options.makes_room && server->count == server->options.connections_max);
    connection->age_seconds += connection->age_seconds < TURN_SECONDS;
    if ((is_in_the_way && connection->age_seconds == TURN_SECONDS) ||
        (connection->exchange ? !ow_connection_has_client(connection)
                              : --connection->seconds_left <= 0))
        ow_connection_drop(connection);
    else if (connection->exchange)
        keep_pace(connection, connection->exchange);
}
