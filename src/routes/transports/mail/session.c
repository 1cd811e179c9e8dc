#include "routes/transports/mail/session.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"
#include "http/client.h"
#include "routes/url.h"

static curl_socket_t open_socket(void *context, curlsocktype use, struct curl_sockaddr *address)
{
    (void)use;
    struct ow_mail_session *session = context;
    int opened = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    session->sockets = ow_grow(session->sockets, session->socket_count, sizeof *session->sockets);
    session->sockets[session->socket_count++] = fcntl(opened, F_DUPFD_CLOEXEC, 0);
    return opened;
}

/* libcurl says goodbye and then waits minutes for the reply, unless there can be none. */
static void stop_listening(const struct ow_mail_session *session)
{
    for (size_t i = 0; i < session->socket_count; i++)
        shutdown(session->sockets[i], SHUT_RD);
}

/* At least once a second. */
static int on_progress(void *context, curl_off_t to_receive, curl_off_t received,
                       curl_off_t to_send, curl_off_t sent)
{
    (void)to_receive, (void)received, (void)to_send, (void)sent;
    const struct ow_mail_session *session = context;
    if (!ow_blocking_is_stopped(session->blocking))
        return 0;
    stop_listening(session);
    return 1;
}

static bool names_user(const char *url)
{
    CURLU *parsed = ow_must(curl_url());
    char *user = NULL;
    curl_url_set(parsed, CURLUPART_URL, url, 0);
    bool has_user = curl_url_get(parsed, CURLUPART_USER, &user, 0) == CURLUE_OK;
    curl_free(user);
    curl_url_cleanup(parsed);
    return has_user;
}

static void set_login(CURL *handle, const json_t *fields)
{
    const char *user = ow_json_text(fields, "user");
    bool is_in_url = names_user(ow_json_text(fields, "url"));
    if (user && !is_in_url) {
        curl_easy_setopt(handle, CURLOPT_USERNAME, user);
        curl_easy_setopt(handle, CURLOPT_PASSWORD, ow_json_text(fields, "password"));
    }
    curl_easy_setopt(handle, CURLOPT_USE_SSL,
                     (long)(user || is_in_url ? CURLUSESSL_ALL : CURLUSESSL_TRY));
}

void ow_mail_session_open(struct ow_mail_session *session, struct ow_blocking *blocking,
                          const char *protocols)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    CURL *handle = ow_must(curl_easy_init());
    *session = (struct ow_mail_session){.blocking = blocking, .handle = handle};
    curl_easy_setopt(handle, CURLOPT_URL, ow_json_text(blocking->fields, "url"));
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, protocols);
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L); /* Or stopping waits for a name lookup. */
    curl_easy_setopt(handle, CURLOPT_SERVER_RESPONSE_TIMEOUT,
                     (long)(blocking->call.timeout_ms / OW_SECOND_MS + 2));
    ow_http_client_trust(handle, blocking->call.ca_file);
    set_login(handle, blocking->fields);

    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, session->error);
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETDATA, session);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, session);
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
}

static const char *name_trouble(const struct ow_mail_session *session, CURLcode code)
{
    long system_error = 0;
    curl_easy_getinfo(session->handle, CURLINFO_OS_ERRNO, &system_error);
    if (code == CURLE_COULDNT_CONNECT && system_error != 0)
        return strerror((int)system_error);
    if (code == CURLE_USE_SSL_FAILED)
        return "the server does not offer STARTTLS, and a password is never sent without it";
    if (code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR)
        return session->blocking->answer.ending == OW_NO_ANSWER
                   ? "connection closed after the whole message, without an answer"
                   : "connection closed early";
    return session->error[0] ? session->error : curl_easy_strerror(code);
}

void ow_mail_session_fail(struct ow_mail_session *session, CURLcode code)
{
    char *place = ow_url_host_and_port(ow_json_text(session->blocking->fields, "url"));
    const char *advice = "";
    if (code == CURLE_PEER_FAILED_VERIFICATION)
        advice = "; for a private authority, set ca_file";
    else if (code == CURLE_SSL_CONNECT_ERROR)
        advice = "; a port that uses STARTTLS needs the scheme without its final \"s\"";
    ow_blocking_fail(session->blocking, "%s (%s)%s", name_trouble(session, code), place, advice);
    free(place);
}

void ow_mail_session_close(struct ow_mail_session *session)
{
    stop_listening(session);
    curl_easy_cleanup(session->handle);
    for (size_t i = 0; i < session->socket_count; i++)
        close(session->sockets[i]);
    free(session->sockets);
    curl_global_cleanup();
}
