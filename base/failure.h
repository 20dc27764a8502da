/* Errors as the API gives them. Any thread. */
#pragma once

#include "base/arena.h"
#include "quipu/v1/failure.pb-c.h"

/* Borrows nothing of `error`. */
Quipu__V1__Failure *failure_of(const struct error *error, struct arena *arena);

/* The google.rpc.Status that carries `failure`, encoded. */
struct span failure_details(const Quipu__V1__Failure *failure, struct arena *arena);
