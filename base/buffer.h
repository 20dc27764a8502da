/* Bytes that grow. A zeroed buffer is empty and ready. Growing moves the bytes. One thread at a
 * time. */
#pragma once

#include "base/span.h"
#include "base/status.h"

struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
};

/* Makes room for `extra` more bytes. */
void buffer_grow(struct buffer *buffer, size_t extra);

/* Gives back any room beyond `extra` more bytes. */
void buffer_limit_room(struct buffer *buffer, size_t extra);

/* Leaves the buffer empty and ready. */
void buffer_free(struct buffer *buffer);

/* Empties it, and keeps its memory unless that has grown large. */
void buffer_clear(struct buffer *buffer);

PRINTF_LIKE(2) void buffer_printf(struct buffer *buffer, const char *format, ...);

/* The contents as a C string, until the buffer changes. The NUL is not counted in its size. */
char *buffer_text(struct buffer *buffer);

/* Returns room for `extra` bytes after the contents, without counting them. */
static inline uint8_t *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (buffer->data == NULL || buffer->capacity - buffer->size < extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

/* Adds `size` bytes for the caller to fill. */
static inline uint8_t *buffer_extend(struct buffer *buffer, size_t size)
{
    uint8_t *room = buffer_reserve(buffer, size);
    buffer->size += size;
    return room;
}

static inline void buffer_add(struct buffer *buffer, struct span bytes)
{
    if (bytes.size > 0)
        memcpy(buffer_extend(buffer, bytes.size), bytes.data, bytes.size);
}

static inline void buffer_add_byte(struct buffer *buffer, uint8_t byte)
{
    *buffer_extend(buffer, 1) = byte;
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, span_text(text));
}

static inline struct span buffer_span(const struct buffer *buffer)
{
    return span_of(buffer->data, buffer->size);
}

/* A buffer as an array of one type. */
#define BUFFER_ITEMS(buffer, type) ((type *)(void *)(buffer)->data)
#define BUFFER_COUNT(buffer, type) ((buffer)->size / sizeof(type))
#define BUFFER_PUSH(buffer, type) ((type *)(void *)buffer_extend(buffer, sizeof(type)))
