#include "store/privacy/marks.h"

#include "base/message.h"
#include "store/privacy/gather.h"

enum {
    MAX_VALUES = 65536,
    CHANCE_DIGITS = 6
};

struct finding {
    struct marking *marking;
    const Quipu__V1__NewEvent *event;
    struct mark *marks;
    struct target *targets;
    size_t target_count;
    size_t followed[POINTER_FIND_MAX]; /* the target of each pointer that is being followed */
    struct error *error;
};

/* Refuses the event because of a target. A writer's own path is not quoted, in case a value has
 * been put there by mistake. */
static enum status refuse(struct finding *finding, const struct target *target, const char *reason)
{
    const struct mark *mark = &finding->marks[target->mark];
    const struct policy *policy = mark->policy;
    struct error *error = finding->error;
    if (mark->source == MARK_POLICY) {
        error_describe(error, STATUS_INVALID, "%s \"%.*s\" %s",
                       target->is_subject ? "the subject's field" : "the place",
                       SPAN_ARGS(target->path != NULL ? target->path->text : target->key), reason);
    } else {
        error_describe(error, STATUS_INVALID, "%s", reason);
        if (target->path != NULL)
            error_within(error, "paths[%td]", target->path - policy->paths);
        else
            error_within(error, "metadata_keys");
    }
    return mark_blame(mark, error);
}

/* In an event that comes with erased values, a policy passes over blanks. It then needs no subject
 * unless it finds more, as the subject's field may have been within what was erased. */
static bool passes_over_blanks(const struct finding *finding, const struct mark *mark)
{
    return mark->source == MARK_POLICY && finding->event->n_erased > 0;
}

static void add_value(struct finding *finding, enum hole_kind kind, size_t place, struct span value,
                      const struct target *target)
{
    struct mark *mark = &finding->marks[target->mark];
    struct marked_value found = {kind, place, value, (size_t)(target - finding->targets)};
    if (passes_over_blanks(finding, mark) && marked_value_is_blank(&found))
        return;
    mark->has_values = true;
    *BUFFER_PUSH(&finding->marking->values, struct marked_value) = found;
}

static enum status take_found(struct finding *finding, struct target *target,
                              enum pointer_outcome outcome, struct span value)
{
    if (outcome == POINTER_MISMATCH)
        return refuse(finding, target, "does not fit the payload's shape");
    target->is_reached = true;
    if (outcome == POINTER_STOPPED)
        return STATUS_OK;
    if (target->is_subject) {
        if (target->subject_value.size > 0 && !span_equals(value, target->subject_value))
            return refuse(finding, target, "has two different values");
        target->subject_value = value;
        return STATUS_OK;
    }
    /* A value may be found both by a policy and by the event's own mark. */
    if (BUFFER_COUNT(&finding->marking->values, struct marked_value) >= (size_t)2 * MAX_VALUES)
        return refuse(finding, target, "finds more than 65536 values");
    add_value(finding, HOLE_VALUE, (size_t)(value.data - finding->event->data.data), value, target);
    return STATUS_OK;
}

static bool on_found(void *context, size_t which, enum pointer_outcome outcome, struct span value)
{
    struct finding *finding = context;
    return take_found(finding, &finding->targets[finding->followed[which]], outcome, value) ==
           STATUS_OK;
}

static enum status find_in_payload(struct finding *finding, const struct json_outline *outline)
{
    struct span data = message_span(finding->event->data);
    const struct pointer *pointers[POINTER_FIND_MAX];
    size_t count = 0;
    for (size_t i = 0; i < finding->target_count; i++) {
        struct target *target = &finding->targets[i];
        if (target->path != NULL && target->path->count == 0) {
            target->is_reached = true;
            add_value(finding, HOLE_PAYLOAD, 0, data, target);
        } else if (target->path != NULL) {
            finding->followed[count] = i;
            pointers[count++] = target->path;
        }
    }
    if (count == 0 || data.size == 0 ||
        pointer_find_outlined(outline, pointers, count, on_found, finding))
        return STATUS_OK;
    return finding->error->status;
}

static void find_in_metadata(struct finding *finding)
{
    const Quipu__V1__NewEvent *event = finding->event;
    for (size_t i = 0; i < event->n_metadata; i++) {
        struct span key = span_text(event->metadata[i]->key);
        for (struct target *target = finding->targets;
             target < finding->targets + finding->target_count; target++) {
            if (target->path == NULL && span_equals(target->key, key)) {
                target->is_reached = true;
                add_value(finding, HOLE_METADATA, i, span_text(event->metadata[i]->value), target);
            }
        }
    }
}

/* 7.0 or 7e0 would be another subject than 7, and outlast its erasure. */
static bool is_plain_integer(struct span number)
{
    for (size_t i = 0; i < number.size; i++)
        if (number.data[i] == '.' || number.data[i] == 'e' || number.data[i] == 'E')
            return false;
    return true;
}

/* `target` is the first field of the subject, and the others follow it. */
static enum status fill_template(struct finding *finding, struct mark *mark, struct span stream,
                                 const struct target *target)
{
    const struct policy *policy = mark->policy;
    struct buffer *subject = &finding->marking->scratch;
    subject->size = 0;
    for (const struct subject_part *part = policy->parts; part < policy->parts + policy->part_count;
         part++) {
        if (part->kind != SUBJECT_FIELD) {
            buffer_add(subject, part->kind == SUBJECT_STREAM ? stream : part->text);
            continue;
        }
        struct span value = target->subject_value;
        if (value.size > 2 && json_kind(value) == JSON_STRING)
            json_unescape(value, subject);
        else if (value.size == 0 || json_kind(value) != JSON_NUMBER)
            return refuse(
                finding, target,
                "is missing: the event has no subject without a string or a number there");
        else if (is_plain_integer(value))
            buffer_add(subject, value);
        else
            return refuse(finding, target,
                          "has a fraction or an exponent: write an id in plain digits");
        target++;
    }
    if (text_check_subject(buffer_span(subject), finding->error) != STATUS_OK) {
        error_within(finding->error, "the subject");
        return mark_blame(mark, finding->error);
    }
    mark->subject = arena_copy(&finding->marking->arena, buffer_span(subject));
    return STATUS_OK;
}

static enum status check_marks(struct finding *finding, struct span stream)
{
    const struct target *target = finding->targets;
    for (size_t i = 0; i < BUFFER_COUNT(&finding->marking->marks, struct mark); i++) {
        struct mark *mark = &finding->marks[i];
        for (size_t left = mark->policy->path_count + mark->policy->key_count; left > 0;
             left--, target++)
            if (mark->source != MARK_POLICY && !target->is_reached)
                return refuse(finding, target,
                              "finds nothing in the event, so nothing would be sealed");
        if (mark->source == MARK_POLICY && (mark->has_values || !passes_over_blanks(finding, mark)))
            TRY(fill_template(finding, mark, stream, target));
        while (target < finding->targets + finding->target_count && target->is_subject)
            target++;
    }
    return STATUS_OK;
}

static bool lies_within(const struct marked_value *inner, const struct marked_value *outer)
{
    if (inner->kind == HOLE_METADATA)
        return outer->kind == HOLE_METADATA && inner->place == outer->place;
    return outer->kind == HOLE_PAYLOAD || inner->place < outer->place + outer->value.size;
}

/* A writer may repeat what a policy says, and an export has both kinds as the event's own. */
static bool may_overlap(const struct finding *finding, const struct mark *one,
                        const struct mark *other)
{
    return span_equals(one->subject, other->subject) &&
           (one->source == MARK_POLICY || other->source == MARK_POLICY ||
            finding->event->recorded_at != NULL);
}

static enum status drop_overlaps(struct finding *finding)
{
    struct marking *marking = finding->marking;
    struct marked_value *values = BUFFER_ITEMS(&marking->values, struct marked_value);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&marking->values, struct marked_value); i++) {
        struct target *target = &finding->targets[values[i].target];
        if (kept > 0 && lies_within(&values[i], &values[kept - 1])) {
            if (!may_overlap(finding, marking_mark_of(marking, &values[i]),
                             marking_mark_of(marking, &values[kept - 1])))
                return refuse(finding, target, "overlaps another mark: a value has one key");
            continue;
        }
        if (kept == MAX_VALUES)
            return refuse(finding, target, "finds more than 65536 values");
        target->is_used = true;
        values[kept++] = values[i];
    }
    marking->values.size = kept * sizeof *values;

    size_t used = 0;
    for (size_t i = 0; i < finding->target_count; i++)
        used += finding->targets[i].is_used;
    if (used > PERSONAL_MAX_PLACES)
        return error_invalid(finding->error, "personal",
                             "with its policies', an event has at most %d paths and keys",
                             PERSONAL_MAX_PLACES);
    return STATUS_OK;
}

static bool is_text(const struct marked_value *value, struct span text)
{
    if (value->kind == HOLE_VALUE && json_kind(value->value) == JSON_STRING)
        return json_string_equals(value->value, text);
    return span_equals(value->value, text);
}

/* A customer's number may be the same as their age or their postcode. */
static bool may_match_by_chance(struct span subject)
{
    uint64_t number;
    return subject.size == 0 || (subject.size <= CHANCE_DIGITS && json_uint64(subject, &number));
}

static enum status check_values(struct finding *finding)
{
    const struct marking *marking = finding->marking;
    for (size_t i = 0; i < BUFFER_COUNT(&marking->values, struct marked_value); i++) {
        const struct marked_value *value = BUFFER_ITEMS(&marking->values, struct marked_value) + i;
        const struct target *target = &finding->targets[value->target];
        if (finding->marks[target->mark].source == MARK_ERASED && !marked_value_is_blank(value))
            return refuse(finding, target, "must be null or empty, as it is erased");
        bool is_subject = false;
        for (size_t j = 0; j < BUFFER_COUNT(&marking->marks, struct mark); j++)
            is_subject |= is_text(value, finding->marks[j].subject) &&
                          !may_match_by_chance(finding->marks[j].subject);
        for (size_t j = 0; j < finding->target_count && value->kind == HOLE_VALUE; j++)
            is_subject |= finding->targets[j].subject_value.data == value->value.data;
        if (is_subject)
            return refuse(finding, target,
                          "holds a subject, and subjects are stored in clear: use an opaque id as "
                          "the subject");
    }
    return STATUS_OK;
}

FLATTENED enum status marks_find(struct marking *marking, struct rules rules, struct span stream,
                                 const struct checked_event *checked, struct error *error)
{
    const Quipu__V1__NewEvent *event = checked->event;
    arena_reset(&marking->arena);
    marking->marks.size = marking->targets.size = marking->values.size = 0;
    TRY(marks_gather(marking, rules, event, error));

    struct finding finding;
    finding.marking = marking;
    finding.event = event;
    finding.marks = BUFFER_ITEMS(&marking->marks, struct mark);
    finding.targets = BUFFER_ITEMS(&marking->targets, struct target);
    finding.target_count = BUFFER_COUNT(&marking->targets, struct target);
    finding.error = error;
    TRY(find_in_payload(&finding, checked->outline));
    find_in_metadata(&finding);
    TRY(check_marks(&finding, stream));
    TRY(drop_overlaps(&finding));
    return check_values(&finding);
}

void marking_free(struct marking *marking)
{
    arena_free(&marking->arena);
    buffer_free(&marking->marks);
    buffer_free(&marking->targets);
    buffer_free(&marking->values);
    buffer_free(&marking->scratch);
}
