#include "service/http/tls.h"

#include <gnutls/abstract.h>
#include <gnutls/x509.h>

#include "base/report.h"
#include "base/span.h"

enum {
    MAX_CHAIN = 16
};

/* GnuTLS gives its callback no context of ours. */
static struct certificates *source;

static struct pem present_pem(void)
{
    struct pem pem = {0};
    certificates_copy_if_newer(source, &(uint64_t){0}, &pem);
    return pem;
}

static gnutls_datum_t datum_of(char *text)
{
    return (gnutls_datum_t){(unsigned char *)text, (unsigned)strlen(text)};
}

static int give_certificate(gnutls_session_t session, const struct gnutls_cert_retr_st *wishes,
                            gnutls_pcert_st **chain, unsigned *length, gnutls_ocsp_data_st **ocsp,
                            unsigned *ocsp_length, gnutls_privkey_t *key, unsigned *flags)
{
    (void)session, (void)wishes;
    struct pem pem = present_pem();
    gnutls_datum_t chain_text = datum_of(pem.certificate);
    gnutls_datum_t key_text = datum_of(pem.key);
    *ocsp = NULL;
    *ocsp_length = 0;
    *flags = GNUTLS_CERT_RETR_DEINIT_ALL;
    *key = NULL;
    *length = MAX_CHAIN;
    *chain = gnutls_malloc(MAX_CHAIN * sizeof **chain);
    int outcome = *chain != NULL ? gnutls_privkey_init(key) : GNUTLS_E_MEMORY_ERROR;
    if (outcome >= 0)
        outcome = gnutls_privkey_import_x509_raw(*key, &key_text, GNUTLS_X509_FMT_PEM, NULL, 0);
    if (outcome >= 0)
        outcome =
            gnutls_pcert_list_import_x509_raw(*chain, length, &chain_text, GNUTLS_X509_FMT_PEM, 0);
    pem_free(&pem);
    if (outcome >= 0)
        return 0;
    report(REPORT_ERROR, "HTTP cannot use the TLS files: %s", gnutls_strerror(outcome));
    gnutls_privkey_deinit(*key);
    gnutls_free(*chain);
    return -1;
}

static gnutls_session_t session_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;
}

static void ask_for_certificate(void *context, struct MHD_Connection *connection, void **state,
                                enum MHD_ConnectionNotificationCode code)
{
    (void)context, (void)state;
    if (code == MHD_CONNECTION_NOTIFY_STARTED && certificates_have_authority(source))
        gnutls_certificate_server_set_request(session_of(connection), GNUTLS_CERT_REQUEST);
}

const struct MHD_OptionItem *tls_options(struct certificates *certificates)
{
    static const struct MHD_OptionItem options[] = {
        {MHD_OPTION_HTTPS_CERT_CALLBACK2, 0, (void *)give_certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)ask_for_certificate, NULL},
        {MHD_OPTION_END, 0, NULL}};
    source = certificates;
    return options;
}

static bool is_vouched_for(gnutls_x509_crt_t *chain, unsigned length)
{
    gnutls_x509_trust_list_t trusted;
    if (gnutls_x509_trust_list_init(&trusted, 0) < 0)
        return false;
    struct pem pem = present_pem();
    gnutls_datum_t authority = datum_of(pem.authority);
    gnutls_typed_vdata_st purpose = {GNUTLS_DT_KEY_PURPOSE_OID,
                                     (unsigned char *)GNUTLS_KP_TLS_WWW_CLIENT, 0};
    unsigned faults;
    bool is_good = gnutls_x509_trust_list_add_trust_mem(trusted, &authority, NULL,
                                                        GNUTLS_X509_FMT_PEM, 0, 0) > 0 &&
                   gnutls_x509_trust_list_verify_crt2(trusted, chain, length, &purpose, 1, 0,
                                                      &faults, NULL) == 0 &&
                   faults == 0;
    pem_free(&pem);
    gnutls_x509_trust_list_deinit(trusted, true);
    return is_good;
}

bool tls_admits(struct MHD_Connection *connection)
{
    if (source == NULL || !certificates_have_authority(source))
        return true;
    unsigned shown = 0;
    const gnutls_datum_t *encoded = gnutls_certificate_get_peers(session_of(connection), &shown);
    gnutls_x509_crt_t chain[MAX_CHAIN];
    unsigned length = 0;
    bool is_whole = encoded != NULL && shown > 0 && shown <= MAX_CHAIN;
    while (is_whole && length < shown && gnutls_x509_crt_init(&chain[length]) == 0) {
        is_whole =
            gnutls_x509_crt_import(chain[length], &encoded[length], GNUTLS_X509_FMT_DER) == 0;
        length++;
    }
    bool admits = is_whole && length == shown && is_vouched_for(chain, length);
    while (length > 0)
        gnutls_x509_crt_deinit(chain[--length]);
    return admits;
}
