#include "article/source/toml.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <sstream>
#include <toml++/toml.h>

namespace
{

/* toml++ recurses once for each dot of a key, and sets no limit on them. */
constexpr long dots_in_keys_max = 600;

json_t *to_json(const toml::node &node)
{
    if (const auto *table = node.as_table()) {
        json_t *object = json_object();
        for (const auto &[key, value] : *table)
            json_object_setn_new(object, key.data(), key.length(), to_json(value));
        return object;
    }
    if (const auto *array = node.as_array()) {
        json_t *list = json_array();
        for (const auto &value : *array)
            json_array_append_new(list, to_json(value));
        return list;
    }
    if (const auto *text = node.as_string())
        return json_stringn(text->get().data(), text->get().size());
    if (const auto *integer = node.as_integer())
        return json_integer(integer->get());
    if (const auto *truth = node.as_boolean())
        return json_boolean(truth->get());
    if (const auto *real = node.as_floating_point(); real && std::isfinite(real->get()))
        return json_real(real->get());
    std::ostringstream written;
    node.visit([&written](const auto &value) { written << value; });
    return json_string(written.str().c_str());
}

/* The first line that could hold such a key, or 0. */
size_t find_deep_key(std::string_view text)
{
    for (size_t line = 1; !text.empty(); line++) {
        std::string_view row = text.substr(0, text.find('\n'));
        std::string_view keys = row.substr(0, row.find_last_of("=]") + 1);
        if (std::count(keys.begin(), keys.end(), '.') > dots_in_keys_max)
            return line;
        text.remove_prefix(std::min(row.size() + 1, text.size()));
    }
    return 0;
}

} // namespace

json_t *ow_toml_to_json(const char *text, size_t length, struct ow_toml_error *error)
{
    const std::string_view document(text, length);
    *error = {find_deep_key(document), "its keys are nested too deeply"};
    if (error->line > 0)
        return nullptr;
    try {
        return to_json(toml::parse(document));
    } catch (const toml::parse_error &failure) {
        error->line = failure.source().begin.line;
        std::snprintf(error->message, sizeof error->message, "%s", failure.what());
        return nullptr;
    }
}
