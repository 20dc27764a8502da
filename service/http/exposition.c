#include "service/http/exposition.h"

#include <inttypes.h>
#include <stdio.h>

static void add_escaped(struct buffer *text, const char *value)
{
    for (; *value != '\0'; value++) {
        if (strchr("\\\"\n", *value) != NULL)
            buffer_add_byte(text, '\\');
        buffer_add_byte(text, *value == '\n' ? 'n' : (uint8_t)*value);
    }
}

static void add_series(struct exposition *page, const char *suffix, struct labels labels)
{
    buffer_printf(page->text, "%s%s", page->family, suffix);
    bool has_labels = false;
    for (size_t i = 0; i < COUNT_OF(labels.items); i++) {
        if (labels.items[i].name == NULL)
            continue;
        buffer_printf(page->text, "%c%s=\"", has_labels ? ',' : '{', labels.items[i].name);
        add_escaped(page->text, labels.items[i].value);
        buffer_add_byte(page->text, '"');
        has_labels = true;
    }
    buffer_add_text(page->text, has_labels ? "} " : " ");
}

static void add_sample(struct exposition *page, const char *suffix, struct labels labels,
                       uint64_t value)
{
    add_series(page, suffix, labels);
    buffer_printf(page->text, "%" PRIu64 "\n", value);
}

void exposition_family(struct exposition *page, const char *name, const char *type,
                       const char *help)
{
    page->family = name;
    buffer_printf(page->text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void exposition_sample(struct exposition *page, struct labels labels, uint64_t value)
{
    add_sample(page, "", labels, value);
}

void exposition_single(struct exposition *page, const char *name, const char *type,
                       const char *help, uint64_t value)
{
    exposition_family(page, name, type, help);
    exposition_sample(page, NO_LABELS, value);
}

void exposition_histogram(struct exposition *page, struct label label,
                          const struct histogram *histogram, struct scale scale)
{
    uint64_t count = 0;
    for (int i = 0; i < HISTOGRAM_BOUND_COUNT; i++) {
        count += histogram->buckets[i];
        if (HISTOGRAM_BOUNDS[i] < scale.lowest_bound || HISTOGRAM_BOUNDS[i] > scale.highest_bound)
            continue;
        char bound[32];
        snprintf(bound, sizeof bound, "%g", (double)HISTOGRAM_BOUNDS[i] / scale.units);
        add_sample(page, "_bucket", (struct labels){{label, {"le", bound}}}, count);
    }
    count += histogram->buckets[HISTOGRAM_BOUND_COUNT];
    add_sample(page, "_bucket", (struct labels){{label, {"le", "+Inf"}}}, count);
    add_sample(page, "_count", (struct labels){{label}}, count);
    add_series(page, "_sum", (struct labels){{label}});
    buffer_printf(page->text, "%.15g\n", (double)histogram->sum / scale.units);
}
