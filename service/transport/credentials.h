/* How the gRPC port secures its connections. */
#pragma once

#include <grpc/grpc_security.h>
#if __has_include(<grpc/credentials.h>)
#include <grpc/credentials.h>
#endif

#include "service/access/certificates.h"

/* Set `certificates`, to NULL for no TLS, and zero the rest. */
struct credentials_source {
    struct certificates *certificates;
    uint64_t edition;
};

/* Each new connection gets the certificates of that moment. `source` must outlive the server. */
grpc_server_credentials *credentials_create(struct credentials_source *source);
