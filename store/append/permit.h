/* What a caller may put into an append. Any thread. */
#pragma once

#include "quipu/v1/append.pb-c.h"
#include "store/caller.h"

/* Comes before all else, so that a forbidden append has not even its key looked up. */
MUST_USE enum status permit_append(const struct caller *caller,
                                   const Quipu__V1__AppendRequest *request, struct error *error);

/* True if the caller may learn the version of `stream`. */
bool permits_version(const struct caller *caller, struct span stream);
