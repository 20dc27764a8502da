/* Counts values in buckets that end at 1, 2, 5, 10, 20, 50 and so on. A zeroed histogram is empty
 * and ready. Any thread, with no lock. */
#pragma once

#include <stdint.h>

enum {
    HISTOGRAM_BOUND_COUNT = 22
};

extern const uint64_t HISTOGRAM_BOUNDS[HISTOGRAM_BOUND_COUNT];

struct histogram {
    _Atomic uint64_t buckets[HISTOGRAM_BOUND_COUNT + 1]; /* the last has no bound */
    _Atomic uint64_t sum;
};

void histogram_add(struct histogram *histogram, uint64_t value);
