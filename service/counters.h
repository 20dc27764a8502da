/* What the process has counted about its calls since it started. Any thread, with no lock. */
#pragma once

#include "base/histogram.h"

struct method;

enum {
    GRPC_CODE_COUNT = 17
};

struct method_counters {
    struct histogram duration_us;
    _Atomic uint64_t by_code[GRPC_CODE_COUNT];
};

/* `method` is a row of METHODS. */
const struct method_counters *counters_of(const struct method *method);

/* Counts a call that has ended with that gRPC code. One to no known method, NULL, is left out. */
void counters_note_call(const struct method *method, unsigned code, int64_t began_us);

enum append_tally {
    APPENDS_STORED,
    APPENDS_DUPLICATE,
    APPENDS_VERSION_CONFLICT,
    APPENDS_CONDITION_FAILED,
    APPENDS_FAILED,
    APPEND_TALLY_COUNT
};

void counters_note_appends(enum append_tally tally, uint64_t count);
uint64_t counters_appends(enum append_tally tally);
