/* The files that one end of a TLS connection needs. They are checked here, as gRPC does not say
 * what is wrong with them. Any thread. */
#pragma once

#include "base/status.h"

/* Each may be NULL, but a certificate and its key go together. */
struct pem_files {
    const char *certificate; /* this end's own, and then its chain */
    const char *key;
    const char *authority; /* those that vouch for the other end */
};

/* What they hold, or NULL. */
struct pem {
    char *certificate;
    char *key;
    char *authority;
};

/* May block. Free `pem` whatever the status. */
MUST_USE enum status pem_read(const struct pem_files *files, struct pem *pem, struct error *error);

/* `files` are for the message. */
MUST_USE enum status pem_check(const struct pem_files *files, const struct pem *pem,
                               struct error *error);

struct pem pem_copy(const struct pem *pem);

/* Wipes the key. */
void pem_free(struct pem *pem);
