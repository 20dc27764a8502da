/* Standard output, as a table or as JSON Lines. Nothing is written until a flush. */
#pragma once

#include "base/instant.h"
#include "clients/cli/table.h"

struct output {
    bool is_terminal;
    bool as_table;
    struct table table;
    struct buffer lines; /* whole JSON lines; a command may add its own */
};

enum cell_kind {
    CELL_TEXT,
    CELL_PREVIEW, /* text that a table may cut short; only as the last cell */
    CELL_JSON,    /* text that is valid JSON; not for tables */
    CELL_NUMBER,
    CELL_BOOLEAN,
    CELL_TIME
};

struct cell {
    const char *name;
    enum cell_kind kind;
    bool is_absent; /* left out of JSON, and of a record; blank in a row; never the first cell */
    union {
        const char *text;
        uint64_t number;
        bool boolean;
        const Google__Protobuf__Timestamp *time;
    };
};

void output_open(struct output *output);

/* One of many rows that all have the same cells. */
void output_row(struct output *output, const struct cell *cells, size_t count);

/* A command's only result. As a table, it has a line for each cell. */
void output_record(struct output *output, const struct cell *cells, size_t count);

/* Adds the cells as a JSON object that is left open. A NULL time, never first, is left out. */
void cells_add_json(struct buffer *json, const struct cell *cells, size_t count);

MUST_USE enum status output_flush(struct output *output, struct error *error);

/* Ends a table with a blank line, so that another can follow. */
void output_next_table(struct output *output);

/* Flushes, and frees. */
MUST_USE enum status output_close(struct output *output, struct error *error);
