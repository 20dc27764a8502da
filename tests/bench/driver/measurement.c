#include "tests/bench/driver/measurement.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double seconds_now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

struct measurement measurement_begin(void)
{
    return (struct measurement){.began = seconds_now(),
                                .cpu_before = seconds_on(CLOCK_PROCESS_CPUTIME_ID)};
}

static int compare_doubles(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static void print_percentiles(const char *prefix, struct buffer *latencies)
{
    double *seconds = BUFFER_ITEMS(latencies, double);
    size_t count = BUFFER_COUNT(latencies, double);
    if (count == 0)
        return;
    qsort(seconds, count, sizeof *seconds, compare_doubles);
    printf(",\"%sp50_ms\":%f,\"%sp99_ms\":%f", prefix, seconds[count / 2] * 1000, prefix,
           seconds[count * 99 / 100] * 1000);
    buffer_free(latencies);
}

void measurement_report(struct measurement measurement)
{
    printf("{\"events\":%" PRIu64 ",\"seconds\":%f,\"client_cpu_seconds\":%f", measurement.events,
           measurement.seconds, seconds_on(CLOCK_PROCESS_CPUTIME_ID) - measurement.cpu_before);
    print_percentiles("", &measurement.latencies);
    print_percentiles("append_", &measurement.append_latencies);
    if (puts("}") == EOF || fflush(stdout) != 0)
        err(1, "cannot report");
    (void)getchar();
}
