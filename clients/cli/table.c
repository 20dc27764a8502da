#include "clients/cli/table.h"

#include "clients/cli/terminal.h"

enum {
    GAP = 2,
    NARROWEST_CUT = 12
};

void table_add(struct table *table, size_t column, enum alignment alignment, struct span text)
{
    size_t start = table->cells.size;
    terminal_add_safe(&table->cells, text);
    size_t width = terminal_width(span_from(buffer_span(&table->cells), start));
    buffer_add_byte(&table->cells, '\0');

    table->alignments[column] = alignment;
    if (table->widths[column] < width)
        table->widths[column] = width;
    if (table->column_count <= column)
        table->column_count = column + 1;
}

static void add_spaces(struct buffer *output, size_t count)
{
    memset(buffer_extend(output, count), ' ', count);
}

static void add_cut(struct buffer *output, struct span text, size_t width)
{
    if (terminal_fit(text, width).size == text.size) {
        buffer_add(output, text);
        return;
    }
    buffer_add(output, terminal_fit(text, width - 1));
    buffer_add_text(output, "…");
}

/* Returns the cells after the row. */
static const char *draw_row(const struct table *table, const char *cells, size_t screen_width,
                            struct buffer *output)
{
    size_t used = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        struct span text = span_text(cells);
        cells += text.size + 1;
        enum alignment alignment = table->alignments[column];
        size_t padding = table->widths[column] - terminal_width(text);
        size_t before = alignment == ALIGN_RIGHT ? padding : 0;

        add_spaces(output, before);
        if (alignment == ALIGN_LEFT_AND_CUT)
            add_cut(output, text,
                    screen_width > used + NARROWEST_CUT ? screen_width - used : NARROWEST_CUT);
        else
            buffer_add(output, text);
        if (column + 1 < table->column_count)
            add_spaces(output, padding - before + GAP);
        used += table->widths[column] + GAP;
    }
    buffer_add_byte(output, '\n');
    return cells;
}

void table_draw(struct table *table, size_t screen_width, struct buffer *output)
{
    const char *cells = buffer_text(&table->cells);
    for (const char *end = cells + table->cells.size; cells < end;)
        cells = draw_row(table, cells, screen_width, output);
    table->cells.size = 0;
}

void table_free(struct table *table)
{
    buffer_free(&table->cells);
}
