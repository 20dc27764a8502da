/* A request message from the arguments of a URL. Each names a field as the contract does, with dots
 * on the way into a message: "query.items.tags=a". A repeated message so has one element. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "base/arena.h"
#include "base/status.h"

struct MHD_Connection;

/* Checks it as a request that comes over gRPC is checked. */
MUST_USE enum status arguments_to_message(struct MHD_Connection *connection,
                                          const ProtobufCMessageDescriptor *type,
                                          struct arena *arena, void **message, struct error *error);
