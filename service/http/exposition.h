/* Prometheus's text format. A family's samples follow its `exposition_family`. */
#pragma once

#include "base/buffer.h"
#include "base/histogram.h"

struct exposition {
    struct buffer *text;
    const char *family;
};

/* A label whose name is NULL is left out. Its value may be a user's text. */
struct label {
    const char *name;
    const char *value;
};

struct labels {
    struct label items[2];
};

#define NO_LABELS ((struct labels){0})

void exposition_family(struct exposition *page, const char *name, const char *type,
                       const char *help);
void exposition_sample(struct exposition *page, struct labels labels, uint64_t value);

/* A family of one sample. */
void exposition_single(struct exposition *page, const char *name, const char *type,
                       const char *help, uint64_t value);

/* The buckets to show, and how many of the histogram's units make one of the metric's. */
struct scale {
    uint64_t lowest_bound;
    uint64_t highest_bound;
    double units;
};

void exposition_histogram(struct exposition *page, struct label label,
                          const struct histogram *histogram, struct scale scale);
