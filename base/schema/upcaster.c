#include "base/schema/upcaster.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/schema/fields.h"
#include "base/text.h"

static struct span write_text(const struct upcaster *upcaster, struct arena *arena)
{
    struct buffer text = {0};
    buffer_add_text(&text, "{\"type\":");
    json_add_string(&text, upcaster->type);
    buffer_printf(&text, ",\"from\":%" PRIu32 ",\"steps\":[", upcaster->from);
    for (size_t i = 0; i < upcaster->step_count; i++) {
        buffer_add_text(&text, i > 0 ? "," : "");
        buffer_add(&text, upcaster->steps[i].text);
    }
    buffer_add_text(&text, "]}");
    return arena_take(arena, &text);
}

enum status upcaster_read(struct span object, struct arena *arena, struct upcaster *upcaster,
                          struct error *error)
{
    enum {
        TYPE,
        FROM,
        STEPS,
        COUNT
    };
    static const char *const names[] = {"type", "from", "steps", NULL};
    struct span fields[COUNT];
    TRY(fields_read(object, names, fields, error));
    TRY(fields_name(fields[TYPE], names[TYPE], arena, &upcaster->type, error));
    TRY(fields_version(fields[FROM], names[FROM], &upcaster->from, error));
    if (upcaster->from == UINT32_MAX)
        return error_invalid(error, names[FROM], "is the last version that there can be");
    TRY(fields_expect(fields[STEPS], JSON_ARRAY, names[STEPS], error));

    struct span *objects;
    TRY(fields_list(fields[STEPS], names[STEPS], arena, &objects, &upcaster->step_count, error));
    struct step *steps = arena_new(arena, upcaster->step_count, sizeof *steps);
    for (size_t i = 0; i < upcaster->step_count; i++) {
        if (step_read(objects[i], arena, &steps[i], error) == STATUS_OK)
            continue;
        error_within(error, "steps[%zu]", i);
        size_t size = strlen(error->message);
        snprintf(error->message + size, sizeof error->message - size,
                 " (\"%.*s\" from version %" PRIu32 ", step %zu)", SPAN_ARGS(upcaster->type),
                 upcaster->from, i + 1);
        text_cut_at_invalid(error->message);
        return STATUS_INVALID;
    }
    upcaster->steps = steps;
    upcaster->text = write_text(upcaster, arena);
    return STATUS_OK;
}
