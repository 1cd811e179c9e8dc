/* The limit on open files, which is often too low for a process that works on many things. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { OW_DESCRIPTORS_WANTED = 16384 };

/* Raises it as far as is wanted and allowed. Returns the new limit, at most what is wanted. */
size_t ow_raise_descriptor_limit(void);

/* With fewer to spare, even a command's own pipes and files cannot be opened. */
enum { OW_DESCRIPTORS_NEEDED = 24 };

bool ow_has_descriptors_needed(void);
