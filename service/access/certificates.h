/* The server's certificate and key, and the authority for clients' certificates, as their files
 * last held a usable set. Any thread. */
#pragma once

#include <stdbool.h>

#include "base/pem.h"

struct certificates;

/* Borrows the paths, and watches the files. */
MUST_USE enum status certificates_open(const struct pem_files *files,
                                       struct certificates **certificates, struct error *error);
void certificates_close(struct certificates *certificates);

/* True if clients must show a certificate. */
bool certificates_have_authority(const struct certificates *certificates);

/* False if `*edition`, which starts at 0, is the present one. Otherwise updates that, and fills
 * `pem` for the caller to free. Never waits for the disk. */
bool certificates_copy_if_newer(struct certificates *certificates, uint64_t *edition,
                                struct pem *pem);
