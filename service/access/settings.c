#include "service/access/settings.h"

enum status access_check_address(const struct access_settings *settings,
                                 const struct address *address, const char *flag,
                                 struct error *error)
{
    bool has_tls = settings->tls.certificate != NULL;
    if (has_tls != (settings->tls.key != NULL))
        return error_set(error, STATUS_INVALID, "--tls-cert and --tls-key go together");
    if (settings->tls.authority != NULL && !has_tls)
        return error_set(error, STATUS_INVALID, "--tls-client-ca needs --tls-cert and --tls-key");
    if (address_is_loopback(address) || settings->trusts_network ||
        (has_tls && settings->tokens != NULL))
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "%s is not a loopback address, so it needs %s%s%s. If only trusted programs "
                     "can reach it or listen in, say so with --trusted-network",
                     flag, has_tls ? "" : "TLS (--tls-cert, --tls-key)",
                     has_tls || settings->tokens != NULL ? "" : " and ",
                     settings->tokens != NULL ? "" : "tokens (--tokens)");
}

enum status access_open(const struct access_settings *settings, struct gate **gate,
                        struct certificates **certificates, struct error *error)
{
    *gate = NULL;
    *certificates = NULL;
    if (settings->tokens != NULL)
        TRY(gate_open(settings->tokens, gate, error));
    if (settings->tls.certificate != NULL)
        TRY(certificates_open(&settings->tls, certificates, error));
    return STATUS_OK;
}

void access_close(struct gate *gate, struct certificates *certificates)
{
    if (gate != NULL)
        gate_close(gate);
    if (certificates != NULL)
        certificates_close(certificates);
}
