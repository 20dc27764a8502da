/* Every RPC that the server has. */
#pragma once

#include "service/transport/call.h"

extern const struct method METHODS[];
extern const size_t METHOD_COUNT;
