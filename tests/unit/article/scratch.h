/* A temporary folder that is the working directory for the length of one test. */
#pragma once

#include <stdbool.h>

#include "unit.h"

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

int scratch_enter(void **state);
int scratch_leave(void **state);

void put(const char *path, const char *text);
bool exists(const char *path);
bool holds(const char *path, const char *part);
