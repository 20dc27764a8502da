#include "service/http/http.h"

#include <microhttpd.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/report.h"
#include "service/access/gate.h"
#include "service/http/origin.h"
#include "service/http/routes.h"
#include "service/http/tls.h"

/* Each connection has a thread, so that a slow page holds up no probe. */
enum {
    MAX_CONNECTIONS = 128,
    IDLE_SECONDS = 10
};

/* A page loads nothing from elsewhere, lies in no frame, and cannot turn text into markup. */
static const char CONTENT_POLICY[] = "default-src 'self'; base-uri 'none'; form-action 'none'; "
                                     "frame-ancestors 'none'; require-trusted-types-for 'script'";

struct http {
    const struct service *service;
    struct MHD_Daemon *daemon;
    bool is_on_loopback;
    pthread_rwlock_t store_lock;
    struct store *_Atomic store;
};

/* Takes the bytes of `body`. */
static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status,
                               const char *content_type, struct buffer *body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body->size, body->data, MHD_RESPMEM_MUST_FREE);
    if (response == NULL) {
        buffer_free(body);
        return MHD_NO;
    }
    MHD_add_response_header(response, "Content-Type", content_type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Content-Security-Policy", CONTENT_POLICY);
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
    MHD_add_response_header(response, "Cross-Origin-Opener-Policy", "same-origin");
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, "Allow", "GET, HEAD");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *cause)
{
    struct buffer body = {0};
    buffer_printf(&body, "%s\n", cause);
    return respond(connection, status, "text/plain; charset=utf-8", &body);
}

/* Without a pass, unless the route takes none, gives the status to refuse with. */
static unsigned admit(const struct http *http, struct MHD_Connection *connection,
                      enum audience audience, struct pass *pass, struct error *error)
{
    if (audience == FOR_PROBES)
        return MHD_HTTP_OK;
    const struct service *service = http->service;
    const char *fault = NULL;
    if (http->is_on_loopback && !origin_names_loopback(connection))
        fault = "the Host header must be localhost or a loopback address";
    else if (audience == FOR_THE_CONSOLE && !http->is_on_loopback && service->gate == NULL)
        fault = "beyond loopback, the console needs a server with --tokens";
    else if (audience == FOR_THE_CONSOLE && origin_is_another_site(connection))
        fault = "another site may not ask for this";
    else if (!tls_admits(connection))
        fault = "the server needs a client certificate that its authority has signed";
    if (fault != NULL) {
        error_describe(error, STATUS_FORBIDDEN, "%s", fault);
        return MHD_HTTP_FORBIDDEN;
    }
    const char *token = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Authorization");
    if (audience == FOR_BROWSERS || gate_admit(service->gate, span_text(token != NULL ? token : ""),
                                               0, pass, error) == STATUS_OK)
        return MHD_HTTP_OK;
    return error->status == STATUS_UNAUTHENTICATED ? MHD_HTTP_UNAUTHORIZED : MHD_HTTP_FORBIDDEN;
}

static enum MHD_Result serve(struct http *http, struct MHD_Connection *connection,
                             const struct route *route, const char *method,
                             const struct caller *caller)
{
    struct error error;
    if (route == NULL)
        return refuse(connection, MHD_HTTP_NOT_FOUND, "there is no such page");
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "use GET");
    if (route->audience == FOR_READERS_OF_ALL &&
        caller_check_unlimited(caller, RIGHT_READ, route->path, &error) != STATUS_OK)
        return refuse(connection, MHD_HTTP_FORBIDDEN, error.message);

    struct buffer body = {0};
    if (route->write == NULL) {
        buffer_add(&body, route->content);
        return respond(connection, MHD_HTTP_OK, route->content_type, &body);
    }
    pthread_rwlock_rdlock(&http->store_lock);
    unsigned status =
        route->write(&(struct page_request){http->service, http->store, caller, connection}, &body);
    pthread_rwlock_unlock(&http->store_lock);
    return respond(connection, status, route->content_type, &body);
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state)
{
    (void)version, (void)upload, (void)upload_size, (void)state;
    const struct route *route = route_find(path);
    struct pass pass = {0};
    struct error error;
    unsigned status =
        admit(context, connection, route != NULL ? route->audience : FOR_BROWSERS, &pass, &error);
    if (status != MHD_HTTP_OK)
        return refuse(connection, status, error.message);
    enum MHD_Result result = serve(context, connection, route, method, pass.caller);
    pass_release(&pass);
    return result;
}

static struct MHD_Daemon *start_daemon(struct http *http, int listener)
{
    static const struct MHD_OptionItem plain[] = {{MHD_OPTION_END, 0, NULL}};
    struct certificates *certificates = http->service->certificates;
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    /* clang-format off */
    return MHD_start_daemon(
        flags | (certificates != NULL ? MHD_USE_TLS : 0), 0, NULL, NULL, answer, http,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
        MHD_OPTION_PER_IP_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS / 4,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_ARRAY, certificates != NULL ? tls_options(certificates) : plain,
        MHD_OPTION_END);
    /* clang-format on */
}

enum status http_start(const struct service *service, const struct address *address,
                       struct http **result, struct error *error)
{
    int listener;
    struct address taken = *address;
    if (address_listen(&taken, &listener, error) != STATUS_OK)
        return error_set(error, STATUS_SYSTEM, "%s; give --http another address, or off",
                         error->message);
    struct http *http = memory_new(1, sizeof *http);
    http->service = service;
    pthread_rwlock_init(&http->store_lock, NULL);
    http->is_on_loopback = address_is_loopback(address);
    http->daemon = start_daemon(http, listener);

    char text[ADDRESS_TEXT_BYTES];
    address_format(&taken, text);
    if (http->daemon == NULL) {
        http_stop(http);
        return error_set(error, STATUS_SYSTEM, "cannot serve HTTP on %s", text);
    }
    report(REPORT_INFO, "serving %s://%s", service->certificates != NULL ? "https" : "http", text);
    *result = http;
    return STATUS_OK;
}

void http_set_store(struct http *http, struct store *store)
{
    if (http == NULL)
        return;
    /* First, so that probes learn of it while a slow page is waited for. */
    http->store = store;
    pthread_rwlock_wrlock(&http->store_lock);
    pthread_rwlock_unlock(&http->store_lock);
}

void http_stop(struct http *http)
{
    if (http == NULL)
        return;
    if (http->daemon != NULL)
        MHD_stop_daemon(http->daemon);
    pthread_rwlock_destroy(&http->store_lock);
    free(http);
}
