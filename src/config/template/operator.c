#include "config/template/operator.h"

#include "base/compare.h"

static enum ow_code give(bool truth, json_t **out)
{
    *out = json_boolean(truth);
    return OW_OK;
}

static enum ow_code equals(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    return give(ow_json_same(input->value, input->arguments[0]), out);
}

static enum ow_code differs(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    return give(!ow_json_same(input->value, input->arguments[0]), out);
}

static enum ow_code is_in(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    return give(ow_json_contains(input->arguments[0], input->value), out);
}

static enum ow_code is_not_in(const struct ow_filter_input *input, json_t **out,
                              struct ow_error *err)
{
    (void)err;
    return give(!ow_json_contains(input->arguments[0], input->value), out);
}

/* A guard must not let "lots" pass for a small amount. */
static enum ow_code compare(const struct ow_filter_input *input, int sign, bool or_equal,
                            json_t **out, struct ow_error *err)
{
    int order = 0;
    if (!input->value || !input->arguments[0])
        return give(false, out);
    if (!ow_json_order(input->value, input->arguments[0], &order))
        return ow_fail(err, OW_INVALID, "cannot be compared: both sides must be numbers, or text");
    return give(order * sign > 0 || (or_equal && order == 0), out);
}

static enum ow_code below(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    return compare(input, -1, false, out, err);
}

static enum ow_code at_most(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    return compare(input, -1, true, out, err);
}

static enum ow_code above(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    return compare(input, 1, false, out, err);
}

static enum ow_code at_least(const struct ow_filter_input *input, json_t **out,
                             struct ow_error *err)
{
    return compare(input, 1, true, out, err);
}

const struct ow_filter ow_comparisons[] = {
    {"==", 1, true, equals, NULL},   {"!=", 1, true, differs, NULL},
    {"<=", 1, true, at_most, NULL},  {"<", 1, true, below, NULL},
    {">=", 1, true, at_least, NULL}, {">", 1, true, above, NULL},
    {"in", 1, true, is_in, NULL},    {"not in", 1, true, is_not_in, NULL},
    {NULL, 0, false, NULL, NULL},
};

static enum ow_code negate(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    return give(!ow_json_holds(input->value), out);
}

static bool if_true(const json_t *value, size_t argument)
{
    return ow_json_holds(value) == (argument == 0);
}

static bool if_false(const json_t *value, size_t argument)
{
    return !if_true(value, argument);
}

static enum ow_code both(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    *out = ow_json_holds(input->value) && input->arguments[0] ? json_incref(input->arguments[0])
                                                              : json_false();
    return OW_OK;
}

static enum ow_code either(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    *out = json_incref(ow_json_holds(input->value) ? input->value : input->arguments[0]);
    return OW_OK;
}

static enum ow_code choose(const struct ow_filter_input *input, json_t **out, struct ow_error *err)
{
    (void)err;
    *out = json_incref(input->arguments[ow_json_holds(input->value) ? 0 : 1]);
    return OW_OK;
}

const struct ow_filter ow_operator_not = {"not", 0, true, negate, NULL};
const struct ow_filter ow_operator_and = {"and", 1, true, both, if_true};
const struct ow_filter ow_operator_or = {"or else", 1, true, either, if_false};
const struct ow_filter ow_operator_if = {"if", 2, true, choose, if_true};
