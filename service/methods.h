/* Every RPC that the server has, and the rights that it needs. */
#pragma once

#include "service/transport/call.h"

enum {
    MAX_METHODS = 64
};

extern const struct method METHODS[];
extern const size_t METHOD_COUNT;
