#include "clients/cli/output.h"

#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

#include "clients/cli/json_line.h"
#include "clients/cli/terminal.h"

void output_open(struct output *output)
{
    bool is_terminal = isatty(STDOUT_FILENO);
    *output = (struct output){.is_terminal = is_terminal, .as_table = is_terminal};
}

/* By hand, as printf is the largest cost of a long read. */
static const char *number_text(uint64_t number, char room[INSTANT_TEXT_BYTES])
{
    char *start = room + INSTANT_TEXT_BYTES;
    *--start = '\0';
    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return start;
}

/* The text may be in `room`. */
static const char *cell_text(const struct cell *cell, char room[INSTANT_TEXT_BYTES])
{
    switch (cell->kind) {
    case CELL_NUMBER:
        return number_text(cell->number, room);
    case CELL_BOOLEAN:
        return cell->boolean ? "true" : "false";
    case CELL_TIME:
        if (cell->time == NULL || !instant_is_valid(instant_of(cell->time)))
            return "";
        instant_format(instant_of(cell->time), room);
        return room;
    default:
        return cell->text;
    }
}

void cells_add_json(struct buffer *json, const struct cell *cells, size_t count)
{
    for (const struct cell *cell = cells; cell < cells + count; cell++) {
        if (cell->is_absent || (cell->kind == CELL_TIME && cell->time == NULL))
            continue;
        buffer_add_text(json, cell == cells ? "{\"" : ",\"");
        buffer_add_text(json, cell->name);
        buffer_add_text(json, "\":");
        char room[INSTANT_TEXT_BYTES];
        struct span text = span_text(cell_text(cell, room));
        if (cell->kind == CELL_NUMBER || cell->kind == CELL_BOOLEAN) {
            buffer_add(json, text);
        } else if (cell->kind == CELL_JSON) {
            json_line_add(json, text);
        } else if (cell->kind == CELL_TIME) {
            buffer_add_byte(json, '"');
            buffer_add(json, text);
            buffer_add_byte(json, '"');
        } else {
            json_add_string(json, text);
        }
    }
}

static void add_json_line(struct buffer *lines, const struct cell *cells, size_t count)
{
    cells_add_json(lines, cells, count);
    buffer_add_text(lines, "}\n");
}

/* A table shows times to the second. */
static void add_table_cell(struct table *table, size_t column, enum alignment alignment,
                           struct cell cell)
{
    Google__Protobuf__Timestamp second;
    if (cell.kind == CELL_TIME && cell.time != NULL) {
        second = instant_timestamp((struct instant){cell.time->seconds, 0});
        cell.time = &second;
    }
    char room[INSTANT_TEXT_BYTES];
    table_add(table, column, alignment, span_text(cell.is_absent ? "" : cell_text(&cell, room)));
}

static void add_label(struct table *table, size_t column, const char *name)
{
    char label[32];
    size_t size = 0;
    for (; name[size] != '\0' && size < sizeof label; size++)
        label[size] = (char)(name[size] == '_' ? ' ' : toupper(name[size]));
    table_add(table, column, ALIGN_LEFT, span_of(label, size));
}

static enum alignment alignment_of(enum cell_kind kind)
{
    if (kind == CELL_PREVIEW)
        return ALIGN_LEFT_AND_CUT;
    return kind == CELL_NUMBER ? ALIGN_RIGHT : ALIGN_LEFT;
}

void output_row(struct output *output, const struct cell *cells, size_t count)
{
    if (!output->as_table) {
        add_json_line(&output->lines, cells, count);
        return;
    }
    if (output->table.column_count == 0)
        for (size_t i = 0; i < count; i++)
            add_label(&output->table, i, cells[i].name);
    for (size_t i = 0; i < count; i++)
        add_table_cell(&output->table, i, alignment_of(cells[i].kind), cells[i]);
}

void output_record(struct output *output, const struct cell *cells, size_t count)
{
    if (!output->as_table) {
        add_json_line(&output->lines, cells, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (cells[i].is_absent)
            continue;
        add_label(&output->table, 0, cells[i].name);
        add_table_cell(&output->table, 1, ALIGN_LEFT, cells[i]);
    }
}

void output_next_table(struct output *output)
{
    table_draw(&output->table, terminal_columns(STDOUT_FILENO), &output->lines);
    buffer_add_byte(&output->lines, '\n');
    table_free(&output->table);
    output->table = (struct table){0};
}

/* JSON may hold raw C1 and bidirectional controls in its strings, and tabs between its tokens. */
static void make_lines_safe(struct buffer *lines)
{
    struct buffer safe = {0};
    size_t start = 0;
    for (size_t at = 0; at < lines->size; at++) {
        if (lines->data[at] == '\t')
            lines->data[at] = ' ';
        if (lines->data[at] == '\n') {
            terminal_add_safe(&safe, span_of(lines->data + start, at - start));
            buffer_add_byte(&safe, '\n');
            start = at + 1;
        }
    }
    buffer_free(lines);
    *lines = safe;
}

enum status output_flush(struct output *output, struct error *error)
{
    if (output->is_terminal)
        make_lines_safe(&output->lines);
    if (output->table.cells.size > 0)
        table_draw(&output->table, terminal_columns(STDOUT_FILENO), &output->lines);
    size_t size = output->lines.size;
    output->lines.size = 0;
    if (size > 0 && (fwrite(output->lines.data, 1, size, stdout) < size || fflush(stdout) != 0))
        return error_system(error, "cannot write the output");
    return STATUS_OK;
}

enum status output_close(struct output *output, struct error *error)
{
    enum status status = output_flush(output, error);
    table_free(&output->table);
    buffer_free(&output->lines);
    /* Network file systems report a full disk only now. */
    if (status == STATUS_OK && fclose(stdout) != 0)
        return error_system(error, "cannot write the output");
    return status;
}
