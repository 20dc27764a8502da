/* A view of bytes that someone else owns. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct span {
    const uint8_t *data; /* may be NULL when empty */
    size_t size;
};

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* For what runs once for each event, through many small functions: spans that pass through memory
 * make it up to three times as slow. */
#define FLATTENED __attribute__((flatten))

/* The two arguments that "%.*s" takes. */
#define SPAN_ARGS(span) (int)(span).size, (const char *)(span).data

static inline uint64_t smaller(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

static inline uint64_t larger(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}

static inline size_t less_or_none(size_t total, size_t used)
{
    return total > used ? total - used : 0;
}

static inline struct span span_of(const void *data, size_t size)
{
    return (struct span){data, size};
}

static inline struct span span_text(const char *text)
{
    return span_of(text, strlen(text));
}

static inline struct span span_between(const uint8_t *start, const uint8_t *end)
{
    return span_of(start, (size_t)(end - start));
}

/* What is left after the first `offset` bytes, which must exist. */
static inline struct span span_from(struct span span, size_t offset)
{
    return offset == 0 ? span : span_of(span.data + offset, span.size - offset);
}

static inline bool span_starts_with(struct span span, struct span prefix)
{
    return span.size >= prefix.size &&
           (prefix.size == 0 || memcmp(span.data, prefix.data, prefix.size) == 0);
}

static inline bool span_equals(struct span left, struct span right)
{
    return left.size == right.size && span_starts_with(left, right);
}

/* In the order of their bytes, as memcmp(). */
static inline int span_compare(struct span left, struct span right)
{
    size_t size = left.size < right.size ? left.size : right.size;
    int order = size > 0 ? memcmp(left.data, right.data, size) : 0;
    return order != 0 ? order : (left.size > right.size) - (left.size < right.size);
}

/* The same for qsort() and bsearch() over spans. */
static inline int span_order(const void *left, const void *right)
{
    return span_compare(*(const struct span *)left, *(const struct span *)right);
}

static inline bool span_is(struct span span, const char *text)
{
    return span_equals(span, span_text(text));
}
