#include "service/transport/credentials.h"

static grpc_ssl_certificate_config_reload_status fetch(void *context,
                                                       grpc_ssl_server_certificate_config **config)
{
    struct credentials_source *source = context;
    struct pem pem;
    if (!certificates_copy_if_newer(source->certificates, &source->edition, &pem))
        return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    /* gRPC 1.51 aborts without an authority, even where it asks no client for a certificate. */
    const char *authority = pem.authority != NULL ? pem.authority : pem.certificate;
    *config = grpc_ssl_server_certificate_config_create(
        authority, &(grpc_ssl_pem_key_cert_pair){pem.key, pem.certificate}, 1);
    pem_free(&pem);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
}

grpc_server_credentials *credentials_create(struct credentials_source *source)
{
    if (source->certificates == NULL)
        return grpc_insecure_server_credentials_create();
    grpc_ssl_client_certificate_request_type request =
        certificates_have_authority(source->certificates)
            ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
            : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE;
    return grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(request, fetch, source));
}
