/* Text that is safe to show: nothing in it can move the cursor, recolour or reorder the screen. */
#pragma once

#include "base/buffer.h"

/* Adds `text` with each such character as \uXXXX, which JSON reads back as the same character,
 * and invalid UTF-8 as U+FFFD. */
void terminal_add_safe(struct buffer *output, struct span text);

/* How many columns safe `text` takes. */
size_t terminal_width(struct span text);

/* The longest start of safe `text` that takes at most `width` columns. */
struct span terminal_fit(struct span text, size_t width);

/* Cuts UTF-8 `text` between characters to at most `max_bytes`, and then adds an ellipsis. */
void terminal_shorten(struct buffer *text, size_t max_bytes);

/* The width of the terminal at `descriptor`, or SIZE_MAX if there is none or it does not say. */
size_t terminal_columns(int descriptor);

/* Writes one safe line to standard error. */
PRINTF_LIKE(1) void terminal_say(const char *format, ...);
