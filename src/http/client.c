#include "http/client.h"

#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature. */
static int before_request(void *context, char *remote, char *local, int remote_port, int local_port)
{
    (void)remote, (void)local, (void)remote_port, (void)local_port;
    struct ow_departure *departure = context;
    if ((departure->has_left && !departure->is_read) ||
        (departure->may_leave && !departure->may_leave(departure->context)))
        return CURL_PREREQFUNC_ABORT;
    departure->has_left = true;
    return CURL_PREREQFUNC_OK;
}

static curl_socket_t open_socket(void *context, curlsocktype use, struct curl_sockaddr *address)
{
    (void)context, (void)use;
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

CURL *ow_http_client_new(struct ow_departure *departure)
{
    CURL *handle = ow_must(curl_easy_init());
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, before_request);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, departure);
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_PROXY, ""); /* We could not see a proxy's own retries. */
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L); /* Or stopping waits for a name lookup. */
    return handle;
}

static long idle_seconds;

/* Before 8.15, libcurl rounds the age down to seconds. Since then, 0 means no limit. */
static void choose_idle_seconds(void)
{
    idle_seconds = curl_version_info(CURLVERSION_NOW)->version_num < 0x080f00 ? 0 : 1;
}

void ow_http_client_avoid_idle(CURL *handle)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_idle_seconds);
    curl_easy_setopt(handle, CURLOPT_MAXAGE_CONN, idle_seconds);
}

static const char *system_authorities;

/* libcurl knows only the place of the distribution that built it. */
static void find_authorities(void)
{
    const char *const places[] = {getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt",
                                  "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
                                  "/etc/ssl/cert.pem"};
    for (size_t i = 0; !system_authorities && i < OW_COUNT(places); i++)
        if (places[i] && access(places[i], R_OK) == 0)
            system_authorities = places[i];
}

void ow_http_client_trust(CURL *handle, const char *ca_file)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_authorities);
    /* Without a folder of authorities, libcurl parses their file once and not per connection. */
    curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    if (ca_file || system_authorities)
        curl_easy_setopt(handle, CURLOPT_CAINFO, ca_file ? ca_file : system_authorities);
}

void ow_http_client_identify(CURL *handle, const char *client_cert, const char *client_key)
{
    curl_easy_setopt(handle, CURLOPT_SSLCERT, client_cert);
    curl_easy_setopt(handle, CURLOPT_SSLKEY, client_key);
    /* Or a key with a passphrase would ask for it at the terminal. */
    curl_easy_setopt(handle, CURLOPT_KEYPASSWD, "");
}
