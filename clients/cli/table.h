/* Rows in aligned columns, drawn a batch at a time. Columns keep their widths from one batch to
 * the next, and widen when they must. A zeroed table is empty and ready. */
#pragma once

#include "base/buffer.h"

enum {
    TABLE_MAX_COLUMNS = 8
};

enum alignment {
    ALIGN_LEFT,
    ALIGN_RIGHT,
    ALIGN_LEFT_AND_CUT /* for the last column: it ends where the terminal does */
};

struct table {
    size_t column_count;
    enum alignment alignments[TABLE_MAX_COLUMNS];
    size_t widths[TABLE_MAX_COLUMNS];
    struct buffer cells; /* those not yet drawn, each ending in a NUL */
};

/* Cells come row by row. `text` may be any bytes. */
void table_add(struct table *table, size_t column, enum alignment alignment, struct span text);

/* Adds the rows that came since the last time to `output`. */
void table_draw(struct table *table, size_t screen_width, struct buffer *output);

void table_free(struct table *table);
