/* What the process has counted about its commit groups. Any thread. */
#pragma once

#include "base/histogram.h"

struct commit_counters {
    struct histogram appends;
    struct histogram duration_us; /* from being taken until it is synced and published */
    _Atomic uint64_t queued_bytes;
};

extern struct commit_counters commit_counters;
