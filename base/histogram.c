#include "base/histogram.h"

const uint64_t HISTOGRAM_BOUNDS[HISTOGRAM_BOUND_COUNT] = {
    1,    2,     5,     10,    20,     50,     100,    200,     500,     1000,    2000,
    5000, 10000, 20000, 50000, 100000, 200000, 500000, 1000000, 2000000, 5000000, 10000000};

void histogram_add(struct histogram *histogram, uint64_t value)
{
    int bucket = 0;
    while (bucket < HISTOGRAM_BOUND_COUNT && value > HISTOGRAM_BOUNDS[bucket])
        bucket++;
    histogram->buckets[bucket]++;
    histogram->sum += value;
}
