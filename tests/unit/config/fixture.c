#include "fixture.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/json_write.h"
#include "config/yaml.h"
#include "unit.h"

int enter_folder(void **state)
{
    char *folder = NULL;
    struct ow_error err;
    if (ow_folder_make_temporary(&folder, &err) != OW_OK)
        fail_msg("%s", err.message);
    *state = ow_must(realpath(folder, NULL));
    free(folder);
    ow_json_init();
    unsetenv("ONCEWARD_CONFIG");
    unsetenv("XDG_CONFIG_HOME");
    unsetenv("XDG_STATE_HOME");
    setenv("HOME", *state, 1);
    return chdir(*state);
}

int leave_folder(void **state)
{
    ow_folder_remove(*state);
    free(*state);
    return 0;
}

void write_file(const char *path, const char *text)
{
    char *folder = ow_path_folder(path);
    struct ow_error err;
    assert_int_equal(ow_folder_make(folder, &err), OW_OK);
    free(folder);
    FILE *file = ow_must(fopen(path, "w"));
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static enum ow_code try_load(const char *text, struct ow_config **out, struct ow_error *err)
{
    const struct ow_config_source source = {.path = "test.yaml", .program = "/bin/onceward"};
    write_file(source.path, text);
    return ow_config_load(&source, out, err);
}

struct ow_config *load(const char *text)
{
    struct ow_config *config = NULL;
    struct ow_error err;
    if (try_load(text, &config, &err) != OW_OK)
        fail_msg("%s\n%s", text, err.message);
    return config;
}

void assert_refused(const char *name, const char *text, const char *message_part)
{
    struct ow_config *config = NULL;
    struct ow_error err;
    if (try_load(text, &config, &err) != OW_INVALID)
        fail_msg("%s: was not refused", name);
    if (!strstr(err.message, message_part))
        fail_msg("%s: got: %s", name, err.message);
    assert_null(config);
}

const struct ow_intent *first_intent(const struct ow_config *config)
{
    return config->destinations->intents;
}

json_t *from_yaml(const char *text)
{
    json_t *value = NULL;
    struct ow_error err;
    if (ow_yaml_to_json(text, strlen(text), "test", 1, &value, &err) != OW_OK)
        fail_msg("%s\n%s", text, err.message);
    return value;
}

void assert_json(const char *name, const json_t *actual, const char *expected)
{
    json_t *wanted = from_yaml(expected);
    if (!json_equal(actual, wanted))
        fail_msg("%s: got %s", name, actual ? ow_json_write(actual) : "nothing");
    json_decref(wanted);
}

void assert_in_folder(const char *path, const char *relative)
{
    char *expected = ow_format("%s%s", getenv("HOME"), relative);
    assert_string_equal(path, expected);
    free(expected);
}
