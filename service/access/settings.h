/* How the server is protected, and where that allows it to listen. For the main thread. */
#pragma once

#include "service/access/certificates.h"
#include "service/access/gate.h"
#include "service/address.h"

struct access_settings {
    const char *tokens; /* the file, or NULL */
    struct pem_files tls;
    bool trusts_network;
};

/* Refuses settings that do not go together, and an address that they leave open to others. `flag`
 * is the one that gave the address. */
MUST_USE enum status access_check_address(const struct access_settings *settings,
                                          const struct address *address, const char *flag,
                                          struct error *error);

/* Opens what the settings ask for, and leaves the rest NULL. Close them whatever the status. */
MUST_USE enum status access_open(const struct access_settings *settings, struct gate **gate,
                                 struct certificates **certificates, struct error *error);
void access_close(struct gate *gate, struct certificates *certificates);
