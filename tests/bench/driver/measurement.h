/* What a phase of a load did, and how the runner is told. */
#pragma once

#include "base/buffer.h"

struct measurement {
    uint64_t events;
    double seconds;
    struct buffer latencies;        /* doubles, in seconds */
    struct buffer append_latencies; /* the same, where `latencies` are those of deliveries */
    double began;
    double cpu_before;
};

double seconds_now(void);

struct measurement measurement_begin(void);

/* Prints it as a line of JSON, frees it, and waits for a line of input. Meanwhile the runner reads
 * the server's CPU time, with nothing in flight. */
void measurement_report(struct measurement measurement);
