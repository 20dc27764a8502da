/* TLS for the HTTP port, from the same files as gRPC's and as they are at each handshake. */
#pragma once

#include <microhttpd.h>

#include "service/access/certificates.h"

/* The options for a daemon with MHD_USE_TLS. A process can have one such daemon. */
const struct MHD_OptionItem *tls_options(struct certificates *certificates);

/* False if clients must show a certificate, and this one has shown none that the authority signed.
 * The handshake itself lets it pass, as a probe has none. */
bool tls_admits(struct MHD_Connection *connection);
