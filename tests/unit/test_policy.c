#include "base/schema/policy.h"
#include "tests/unit/unit.h"

static struct arena arena;
static struct error error;

/* `places` is JSON, with ' for ". */
static enum status read_policy(const char *subject, const char *places, struct policy *policy)
{
    struct buffer json = {0};
    buffer_printf(&json, "{'type':'T','schema_version':1,'subject':'%s',%s}", subject, places);
    for (size_t i = 0; i < json.size; i++)
        json.data[i] = json.data[i] == '\'' ? '"' : json.data[i];
    struct span text = arena_copy(&arena, buffer_span(&json));
    buffer_free(&json);
    return policy_read(text, &arena, policy, &error);
}

static struct policy policy_of(const char *subject, const char *places)
{
    struct policy policy;
    assert_int_equal(read_policy(subject, places, &policy), STATUS_OK);
    return policy;
}

TEST(a_template_is_cut_into_text_fields_and_the_stream)
{
    struct policy policy = policy_of("a{/b/0}{stream}c", "'paths':['/x']");
    const enum subject_part_kind kinds[] = {SUBJECT_TEXT, SUBJECT_FIELD, SUBJECT_STREAM,
                                            SUBJECT_TEXT};
    assert_int_equal(policy.part_count, COUNT_OF(kinds));
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_int_equal(policy.parts[i].kind, kinds[i]);
    assert_span_equal(policy.parts[1].field.text, span_text("/b/0"));
    assert_span_equal(policy.parts[3].text, span_text("c"));
}

TEST(a_template_must_name_one_value_of_the_event)
{
    const char *templates[] = {"", "all", "{", "a{/b", "{}", "{b}", "{/a/*}", "{/~}", "{{/a}}"};
    for (size_t i = 0; i < COUNT_OF(templates); i++) {
        struct policy policy;
        assert_int_equal(read_policy(templates[i], "'paths':['/x']", &policy), STATUS_INVALID);
        assert_string_equal(error.field, "subject");
    }
}

TEST(a_policy_without_places_is_written_as_one_for_the_whole_payload)
{
    struct policy policy = policy_of("{stream}", "'paths':[]");
    struct buffer written = {0};
    policy_write(&policy, &written);
    assert_string_equal(
        buffer_text(&written),
        "{\"type\":\"T\",\"schema_version\":1,\"subject\":\"{stream}\",\"paths\":[\"\"]}");
    buffer_free(&written);
}

static bool needs_json(const char *subject, const char *places)
{
    struct policy policy = policy_of(subject, places);
    return policy_needs_json(&policy);
}

TEST(json_is_needed_only_to_look_into_the_payload)
{
    assert_false(needs_json("{stream}", "'paths':['']"));
    assert_false(needs_json("{stream}", "'metadata_keys':['k']"));
    assert_true(needs_json("{stream}", "'paths':['/a']"));
    assert_true(needs_json("{/id}", "'paths':['']"));
}

static bool go_together(const char *first, const char *second)
{
    struct policy both[] = {policy_of("{/id}", first), policy_of("{stream}", second)};
    return policies_check(both, COUNT_OF(both), &error) == STATUS_OK;
}

TEST(policies_may_not_share_a_value_or_seal_a_subject)
{
    assert_true(go_together("'paths':['/a']", "'paths':['/ab'],'metadata_keys':['a']"));
    assert_false(go_together("'paths':['/a/*']", "'paths':['/a/0/b']"));
    assert_false(go_together("'metadata_keys':['k']", "'metadata_keys':['k']"));
    assert_false(go_together("'paths':['/a']", "'paths':['/id']"));
}

static bool covers(const char *wider, const char *subject, const char *narrower)
{
    struct policy one = policy_of("{/id}", wider);
    struct policy other = policy_of(subject, narrower);
    return policies_cover(&one, 1, &other, 1);
}

TEST(a_policy_covers_what_lies_within_its_places_under_the_same_subject)
{
    assert_true(covers("'paths':['/b','/a']", "{/id}", "'paths':['/a/x','/a/y','/b']"));
    assert_true(covers("'paths':[]", "{/id}", "'paths':['/a']"));
    assert_false(covers("'paths':['/a/x']", "{/id}", "'paths':['/a']"));
    assert_false(covers("'paths':['/a']", "{/id}", "'paths':['/ab']"));
    assert_false(covers("'paths':['']", "{/id}", "'metadata_keys':['k']"));
    assert_false(covers("'paths':['/a']", "{stream}", "'paths':['/a']"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_template_is_cut_into_text_fields_and_the_stream),
        cmocka_unit_test(a_template_must_name_one_value_of_the_event),
        cmocka_unit_test(a_policy_without_places_is_written_as_one_for_the_whole_payload),
        cmocka_unit_test(json_is_needed_only_to_look_into_the_payload),
        cmocka_unit_test(policies_may_not_share_a_value_or_seal_a_subject),
        cmocka_unit_test(a_policy_covers_what_lies_within_its_places_under_the_same_subject),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
