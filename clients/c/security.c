/* How a client proves who it is, and checks whom it talks to. */
#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/pem.h"
#include "clients/c/internal.h"

/* By its spelling alone, as a name could resolve to anything. */
static bool is_loopback(const char *address)
{
    char host[INET6_ADDRSTRLEN + sizeof "[]"];
    const char *colon = strrchr(address, ':');
    if (colon == NULL || (size_t)(colon - address) >= sizeof host)
        return false;
    snprintf(host, sizeof host, "%.*s", (int)(colon - address), address);
    uint8_t v4[sizeof(struct in_addr)];
    return strcmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
           (inet_pton(AF_INET, host, v4) == 1 && v4[0] == IN_LOOPBACKNET);
}

static enum status take_token(struct quipu *client, const struct quipu_options *options,
                              struct error *error)
{
    const char *end = options->token;
    while (isgraph((unsigned char)*end))
        end++;
    if (*end != '\0' || end == options->token)
        return error_set(error, STATUS_INVALID,
                         "the token is not one word of ASCII, as \"quipud token add\" prints it");
    if (!client->uses_tls && !options->trusts_network && !is_loopback(client->address))
        return error_set(error, STATUS_INVALID,
                         "the token would travel to %s in clear: use TLS, or say that the network "
                         "is trusted",
                         client->address);
    struct buffer value = {0};
    buffer_printf(&value, "Bearer %s", options->token);
    client->authorization.key = grpc_slice_from_static_string("authorization");
    client->authorization.value = grpc_slice_from_copied_string(buffer_text(&value));
    buffer_free(&value);
    return STATUS_OK;
}

enum status quipu_secure(struct quipu *client, const struct quipu_options *options,
                         grpc_channel_credentials **credentials, struct error *error)
{
    struct pem_files files = {options->certificate_file, options->key_file, options->ca_file};
    client->uses_tls = options->tls || files.certificate || files.key || files.authority;
    if (options->token != NULL)
        TRY(take_token(client, options, error));
    if (!client->uses_tls) {
        *credentials = grpc_insecure_credentials_create();
        return STATUS_OK;
    }
    struct pem pem;
    enum status status = pem_read(&files, &pem, error);
    if (status == STATUS_OK)
        status = pem_check(&files, &pem, error);
    grpc_ssl_pem_key_cert_pair own = {pem.key, pem.certificate};
    if (status == STATUS_OK)
        *credentials =
            grpc_ssl_credentials_create(pem.authority, pem.key != NULL ? &own : NULL, NULL, NULL);
    pem_free(&pem);
    return status;
}
