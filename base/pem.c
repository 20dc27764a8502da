#include "base/pem.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"

static enum status read_text(const char *path, char **text, struct error *error)
{
    if (path == NULL)
        return STATUS_OK;
    struct buffer bytes = {0};
    enum status status = file_read_small(path, &bytes, error);
    *text = buffer_text(&bytes);
    return status;
}

enum status pem_read(const struct pem_files *files, struct pem *pem, struct error *error)
{
    *pem = (struct pem){0};
    TRY(read_text(files->certificate, &pem->certificate, error));
    TRY(read_text(files->key, &pem->key, error));
    return read_text(files->authority, &pem->authority, error);
}

/* Every certificate in `text` must parse. The caller frees `*first`. */
static enum status parse_certificates(const char *path, const char *text, X509 **first,
                                      struct error *error)
{
    BIO *input = BIO_new_mem_buf(text, -1);
    X509 *next = *first = PEM_read_bio_X509_AUX(input, NULL, NULL, "");
    while (next != NULL)
        X509_free(next = PEM_read_bio_X509_AUX(input, NULL, NULL, ""));
    BIO_free(input);
    if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
        return error_set(error, STATUS_INVALID, "%s holds a damaged certificate", path);
    if (*first == NULL)
        return error_set(error, STATUS_INVALID, "%s holds no certificate in PEM form", path);
    return STATUS_OK;
}

static enum status check_pair(const struct pem_files *files, X509 *certificate, EVP_PKEY *key,
                              struct error *error)
{
    if (key == NULL)
        return error_set(error, STATUS_INVALID,
                         "%s holds no private key in PEM form, or one that needs a passphrase",
                         files->key);
    if (X509_check_private_key(certificate, key) != 1)
        return error_set(error, STATUS_INVALID, "%s is not the key of the first certificate in %s",
                         files->key, files->certificate);
    if (X509_cmp_current_time(X509_get0_notAfter(certificate)) < 0)
        return error_set(error, STATUS_INVALID, "the certificate in %s has expired",
                         files->certificate);
    SSL_CTX *trial = SSL_CTX_new(TLS_method());
    bool is_usable = SSL_CTX_use_certificate(trial, certificate) == 1;
    SSL_CTX_free(trial);
    if (!is_usable)
        return error_set(error, STATUS_INVALID, "the certificate in %s cannot be used: %s",
                         files->certificate, ERR_reason_error_string(ERR_peek_last_error()));
    return STATUS_OK;
}

static enum status check_own(const struct pem_files *files, const struct pem *pem,
                             struct error *error)
{
    BIO *input = BIO_new_mem_buf(pem->key, -1);
    EVP_PKEY *key = PEM_read_bio_PrivateKey(input, NULL, NULL, "");
    X509 *certificate;
    enum status status =
        parse_certificates(files->certificate, pem->certificate, &certificate, error);
    if (status == STATUS_OK)
        status = check_pair(files, certificate, key, error);
    X509_free(certificate);
    EVP_PKEY_free(key);
    BIO_free(input);
    return status;
}

enum status pem_check(const struct pem_files *files, const struct pem *pem, struct error *error)
{
    if ((pem->certificate == NULL) != (pem->key == NULL))
        return error_set(error, STATUS_INVALID, "%s",
                         pem->key == NULL ? "a certificate needs its key"
                                          : "a key needs its certificate");
    enum status status = pem->key != NULL ? check_own(files, pem, error) : STATUS_OK;
    X509 *authority = NULL;
    if (status == STATUS_OK && pem->authority != NULL)
        status = parse_certificates(files->authority, pem->authority, &authority, error);
    X509_free(authority);
    ERR_clear_error();
    return status;
}

static char *copy(const char *text)
{
    return text != NULL ? memory_copy_text(text) : NULL;
}

struct pem pem_copy(const struct pem *pem)
{
    return (struct pem){copy(pem->certificate), copy(pem->key), copy(pem->authority)};
}

void pem_free(struct pem *pem)
{
    if (pem->key != NULL)
        OPENSSL_cleanse(pem->key, strlen(pem->key));
    free(pem->certificate);
    free(pem->key);
    free(pem->authority);
    *pem = (struct pem){0};
}
