#include "config/template/placeholder_plan.h"

#include "base/words.h"
#include "config/setting/read.h"

static bool is_named(const struct ow_filter_use *use, const char *const *names)
{
    return use && ow_word_index(names, use->filter->name) >= 0;
}

static const struct ow_operand *bare(const struct ow_operand *operand)
{
    while (operand->inner && !operand->inner->filters)
        operand = &operand->inner->value;
    return operand;
}

static json_t *argument_plan(const struct ow_operand *argument)
{
    argument = bare(argument);
    if (argument->inner)
        return json_pack("[on]", ow_placeholder_plan(argument->inner, false));
    return json_pack("[s?o?]", argument->literal ? NULL : argument->name,
                     json_deep_copy(argument->literal));
}

/* `is` and `within` pass absence on, where `==` and `in` say false. `pick` takes what is empty
 * for true, and `if` does not. */
static const char *name_in_plan(const struct ow_filter_use *use, bool gets_flag, bool is_test)
{
    const char *name = use->filter->name;
    if (is_test && ow_same(name, "=="))
        return "is";
    if (is_test && ow_same(name, "in"))
        return "within";
    return gets_flag && ow_same(name, "if") ? "pick" : name;
}

static void add_filter(json_t *plan, const struct ow_filter_use *use, const char *name)
{
    const json_t *literal = bare(use->arguments)->literal;
    if (ow_same(name, "is") && json_is_integer(literal)) { /* As in `text | is '0'`. */
        json_t *digits = json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(literal));
        json_array_append_new(plan, json_string("text"));
        json_array_append_new(plan, json_string(name));
        json_array_append_new(plan, json_pack("[no]", digits));
        return;
    }
    json_array_append_new(plan, json_string(name));
    for (size_t i = 0; i < use->filter->argument_count; i++)
        json_array_append_new(plan, argument_plan(&use->arguments[i]));
}

json_t *ow_placeholder_plan(const struct ow_placeholder *placeholder, bool is_test)
{
    const struct ow_operand *value = bare(&placeholder->value);
    json_t *plan = value->inner
                       ? ow_placeholder_plan(value->inner, is_test && !placeholder->filters)
                       : json_pack("[s?no*]", value->literal ? NULL : value->name,
                                   json_deep_copy(value->literal));
    json_array_set_new(plan, 1, json_boolean(placeholder->is_optional));
    bool is_flag = !value->inner && ow_same(value->name, "article.scheduled");
    for (const struct ow_filter_use *use = placeholder->filters; use; use = use->next) {
        bool is_tested = use->next ? is_named(use->next, OW_WORDS("if")) : is_test;
        add_filter(plan, use, name_in_plan(use, is_flag, is_tested));
        is_flag = is_named(use, OW_WORDS("==", "in", "is", "within", "matches", "is_future"));
    }
    return plan;
}
