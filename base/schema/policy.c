#include "base/schema/policy.h"

#include <inttypes.h>

#include "base/schema/fields.h"

enum {
    MAX_SUBJECT_FIELDS = 2 * PERSONAL_MAX_PLACES
};

static const struct pointer WHOLE_PAYLOAD = {0};

static enum status read_placeholder(struct span name, struct arena *arena,
                                    struct subject_part *part, struct error *error)
{
    part->kind = span_is(name, "stream") ? SUBJECT_STREAM : SUBJECT_FIELD;
    if (part->kind == SUBJECT_STREAM)
        return STATUS_OK;
    if (name.size == 0 || name.data[0] != '/')
        return error_set(error, STATUS_INVALID,
                         "may hold {stream} or a pointer such as {/customerId} in braces");
    TRY(pointer_parse(name, arena, &part->field, error));
    if (pointer_wildcards(&part->field) > 0)
        return error_set(error, STATUS_INVALID, "must name one value, so it cannot use *");
    return STATUS_OK;
}

static enum status read_template(struct policy *policy, struct arena *arena, struct error *error)
{
    size_t most_parts = 1;
    for (size_t i = 0; i < policy->subject.size; i++)
        most_parts += policy->subject.data[i] == '{' ? 2 : 0;
    struct subject_part *parts = arena_new(arena, most_parts, sizeof *parts);
    policy->parts = parts;
    for (struct span rest = policy->subject; rest.size > 0;) {
        struct subject_part *part = &parts[policy->part_count++];

        bool in_braces = rest.data[0] == '{';
        const uint8_t *end = memchr(rest.data, in_braces ? '}' : '{', rest.size);
        if (in_braces && end == NULL)
            return error_set(error, STATUS_INVALID, "has a { without a }");
        part->text = end == NULL ? rest : span_between(rest.data, end + in_braces);
        rest = span_from(rest, part->text.size);
        if (in_braces)
            TRY(read_placeholder(span_between(part->text.data + 1, end), arena, part, error));
    }
    if (policy->part_count == 1 && parts[0].kind == SUBJECT_TEXT)
        return error_set(error, STATUS_INVALID,
                         "would put everyone under one key; use a template such as {/customerId} "
                         "or {stream}");
    return STATUS_OK;
}

static enum status read_places(struct span paths_json, struct span keys_json, struct arena *arena,
                               struct policy *policy, struct error *error)
{
    struct span *elements;
    TRY(fields_list(paths_json, "paths", arena, &elements, &policy->path_count, error));
    struct pointer *paths = arena_new(arena, policy->path_count, sizeof *paths);
    for (size_t i = 0; i < policy->path_count; i++) {
        if (fields_pointer(elements[i], "", arena, &paths[i], error) != STATUS_OK)
            return error_within(error, "paths[%zu]", i);
        if (memchr(paths[i].text.data, '\0', paths[i].text.size) != NULL)
            return error_invalid(error, "paths", "cannot hold a NUL");
    }
    policy->paths = paths;

    TRY(fields_list(keys_json, "metadata_keys", arena, &elements, &policy->key_count, error));
    for (size_t i = 0; i < policy->key_count; i++)
        if (fields_name(elements[i], "", arena, &elements[i], error) != STATUS_OK)
            return error_within(error, "metadata_keys[%zu]", i);
    policy->metadata_keys = elements;

    if (policy->path_count + policy->key_count == 0) {
        policy->paths = &WHOLE_PAYLOAD;
        policy->path_count = 1;
    }
    return STATUS_OK;
}

enum status policy_read(struct span object, struct arena *arena, struct policy *policy,
                        struct error *error)
{
    enum {
        TYPE,
        VERSION,
        SUBJECT,
        PATHS,
        KEYS,
        COUNT
    };
    static const char *const names[] = {"type",  "schema_version", "subject",
                                        "paths", "metadata_keys",  NULL};
    struct span fields[COUNT];
    *policy = (struct policy){.version = 1};
    TRY(fields_read(object, names, fields, error));
    TRY(fields_name(fields[TYPE], names[TYPE], arena, &policy->type, error));
    if (fields[VERSION].data != NULL)
        TRY(fields_version(fields[VERSION], names[VERSION], &policy->version, error));
    TRY(fields_name(fields[SUBJECT], names[SUBJECT], arena, &policy->subject, error));
    if (read_template(policy, arena, error) != STATUS_OK)
        return error_within(error, "subject");
    return read_places(fields[PATHS], fields[KEYS], arena, policy, error);
}

void policy_write(const struct policy *policy, struct buffer *output)
{
    buffer_add_text(output, "{\"type\":");
    json_add_string(output, policy->type);
    buffer_printf(output, ",\"schema_version\":%" PRIu32 ",\"subject\":", policy->version);
    json_add_string(output, policy->subject);
    for (size_t i = 0; i < policy->path_count; i++) {
        buffer_add_text(output, i == 0 ? ",\"paths\":[" : ",");
        json_add_string(output, policy->paths[i].text);
    }
    buffer_add_text(output, policy->path_count > 0 ? "]" : "");
    for (size_t i = 0; i < policy->key_count; i++) {
        buffer_add_text(output, i == 0 ? ",\"metadata_keys\":[" : ",");
        json_add_string(output, policy->metadata_keys[i]);
    }
    buffer_add_text(output, policy->key_count > 0 ? "]}" : "}");
}

/* How many paths of the policies overlap `path`, or with `exactly`, are it. */
static size_t count_paths(const struct policy *policies, size_t count, const struct pointer *path,
                          bool exactly)
{
    size_t found = 0;
    for (const struct policy *policy = policies; policy < policies + count; policy++)
        for (size_t i = 0; i < policy->path_count; i++)
            found += pointer_overlaps(&policy->paths[i], path) &&
                     (!exactly || policy->paths[i].count == path->count);
    return found;
}

static size_t count_keys(const struct policy *policies, size_t count, struct span key)
{
    size_t found = 0;
    for (const struct policy *policy = policies; policy < policies + count; policy++)
        for (size_t i = 0; i < policy->key_count; i++)
            found += span_equals(policy->metadata_keys[i], key);
    return found;
}

static enum status check_among(const struct policy *policy, const struct policy *policies,
                               size_t count, struct error *error)
{
    for (size_t i = 0; i < policy->path_count; i++)
        if (count_paths(policies, count, &policy->paths[i], false) > 1)
            return error_set(error, STATUS_INVALID, "the path \"%.*s\" overlaps another",
                             SPAN_ARGS(policy->paths[i].text));
    for (size_t i = 0; i < policy->key_count; i++)
        if (count_keys(policies, count, policy->metadata_keys[i]) > 1)
            return error_set(error, STATUS_INVALID, "the metadata key \"%.*s\" is named twice",
                             SPAN_ARGS(policy->metadata_keys[i]));
    for (size_t i = 0; i < policy->part_count; i++)
        if (policy->parts[i].kind == SUBJECT_FIELD &&
            count_paths(policies, count, &policy->parts[i].field, true) > 0)
            return error_set(error, STATUS_INVALID,
                             "the subject %.*s is itself sealed, but subjects are stored in clear",
                             SPAN_ARGS(policy->parts[i].text));
    return STATUS_OK;
}

enum status policies_check(const struct policy *policies, size_t count, struct error *error)
{
    size_t places = 0;
    size_t parts = 0;
    for (size_t i = 0; i < count; i++) {
        places += policies[i].path_count + policies[i].key_count;
        parts += policies[i].part_count;
    }
    if (places > PERSONAL_MAX_PLACES || parts > MAX_SUBJECT_FIELDS)
        return error_set(error, STATUS_INVALID,
                         "there are more than %d paths and keys, or %d pieces of subjects",
                         PERSONAL_MAX_PLACES, MAX_SUBJECT_FIELDS);
    for (size_t i = 0; i < count; i++)
        TRY(check_among(&policies[i], policies, count, error));
    return STATUS_OK;
}

/* True if the policy seals `path`, or a value that it lies within. */
static bool seals_path(const struct policy *policy, struct span path)
{
    for (size_t i = 0; i < policy->path_count; i++) {
        struct span outer = policy->paths[i].text;
        if (span_starts_with(path, outer) &&
            (path.size == outer.size || path.data[outer.size] == '/'))
            return true;
    }
    return false;
}

/* How many of the places of `narrower` are among those of `wider`. */
static size_t count_covered(const struct policy *wider, const struct policy *narrower)
{
    size_t covered = 0;
    for (size_t i = 0; i < narrower->path_count; i++)
        covered += seals_path(wider, narrower->paths[i].text);
    for (size_t i = 0; i < narrower->key_count; i++)
        covered += count_keys(wider, 1, narrower->metadata_keys[i]);
    return span_equals(wider->subject, narrower->subject) ? covered : 0;
}

bool policies_cover(const struct policy *wider, size_t wider_count, const struct policy *narrower,
                    size_t narrower_count)
{
    for (size_t i = 0; i < narrower_count; i++) {
        size_t covered = 0;
        for (size_t j = 0; j < wider_count; j++)
            covered += count_covered(&wider[j], &narrower[i]);
        if (covered < narrower[i].path_count + narrower[i].key_count)
            return false;
    }
    return true;
}

bool policy_needs_json(const struct policy *policy)
{
    bool needs_json = policy->path_count > 0 && policy->paths[0].count > 0;
    for (size_t i = 0; i < policy->part_count; i++)
        needs_json |= policy->parts[i].kind == SUBJECT_FIELD;
    return needs_json;
}
