#include "clients/cli/schema/result.h"

#include <inttypes.h>

#include "clients/cli/json_line.h"
#include "clients/cli/terminal.h"

static void add_element(struct buffer *array, const struct cell *cells, size_t count, bool is_last)
{
    buffer_add_byte(array, array->size == 0 ? '[' : ',');
    cells_add_json(array, cells, count);
    buffer_add_text(array, is_last ? "}]" : "}");
}

static void add_samples(struct buffer *array, const Quipu__V1__ApplyResult *result)
{
    for (size_t i = 0; i < result->n_samples; i++) {
        const Quipu__V1__UpcastSample *sample = result->samples[i];
        const struct cell cells[] = {
            {"position", CELL_NUMBER, .number = sample->position},
            {"type", CELL_TEXT, .text = sample->type},
            {"from", CELL_NUMBER, .number = sample->from_version},
            {"to", CELL_NUMBER, .number = sample->to_version},
            {"before", CELL_JSON, .text = sample->before},
            {"after", CELL_JSON, .text = sample->after},
        };
        add_element(array, cells, COUNT_OF(cells), i + 1 == result->n_samples);
    }
}

static void add_failures(struct buffer *array, const Quipu__V1__ApplyResult *result)
{
    for (size_t i = 0; i < result->n_failures; i++) {
        const Quipu__V1__UpcastFailure *failure = result->failures[i];
        const struct cell cells[] = {
            {"position", CELL_NUMBER, .number = failure->position},
            {"stream", CELL_TEXT, .text = failure->stream},
            {"version", CELL_NUMBER, .number = failure->version},
            {"message", CELL_TEXT, .text = failure->message},
        };
        add_element(array, cells, COUNT_OF(cells), i + 1 == result->n_failures);
    }
}

static void add_labelled(struct buffer *lines, const char *label, const char *json)
{
    buffer_add_text(lines, label);
    json_line_add(lines, span_text(json));
    buffer_add_byte(lines, '\n');
}

/* What would not fit a table's cells goes above it. */
static void describe(struct buffer *lines, const Quipu__V1__ApplyResult *result)
{
    if (result->changes[0] != '\0')
        add_labelled(lines, "Changes: ", result->changes);
    for (size_t i = 0; i < result->n_samples; i++) {
        const Quipu__V1__UpcastSample *sample = result->samples[i];
        buffer_printf(lines, "\nPosition %" PRIu64 ", %s from version %" PRIu32 " to %" PRIu32 "\n",
                      sample->position, sample->type, sample->from_version, sample->to_version);
        add_labelled(lines, "  before  ", sample->before);
        add_labelled(lines, "  after   ", sample->after);
    }
    for (size_t i = 0; i < result->n_failures; i++) {
        const Quipu__V1__UpcastFailure *failure = result->failures[i];
        buffer_printf(lines, "\nPosition %" PRIu64 ", event %" PRIu64 " of %s\n  fails   ",
                      failure->position, failure->version, failure->stream);
        terminal_add_safe(lines, span_text(failure->message));
        buffer_add_byte(lines, '\n');
    }
    if (lines->size > 0)
        buffer_add_byte(lines, '\n');
}

void result_print(struct output *output, const Quipu__V1__ApplyResult *result, bool dry_run)
{
    struct buffer samples = {0};
    struct buffer failures = {0};
    if (output->as_table) {
        describe(&output->lines, result);
    } else {
        add_samples(&samples, result);
        add_failures(&failures, result);
    }
    bool has_changes = result->changes[0] != '\0';
    const struct cell cells[] = {
        {"dry_run", CELL_BOOLEAN, .boolean = dry_run},
        {"has_changes", CELL_BOOLEAN, .boolean = has_changes},
        {"revision", CELL_NUMBER, .number = result->revision},
        {"clear_events", CELL_NUMBER, .number = result->clear_events},
        {"failed_events", CELL_NUMBER, .number = result->failed_events, .is_absent = !dry_run},
        {"changes", CELL_JSON, .text = result->changes,
         .is_absent = !has_changes || output->as_table},
        {"samples", CELL_JSON, .text = buffer_text(&samples), .is_absent = samples.size == 0},
        {"failures", CELL_JSON, .text = buffer_text(&failures), .is_absent = failures.size == 0},
    };
    output_record(output, cells, COUNT_OF(cells));
    buffer_free(&samples);
    buffer_free(&failures);
}
