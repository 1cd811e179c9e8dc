/* Why a person should hear of an operation. */
#pragma once

#include "core/operation.h"

/* A notice is an operation of this caller. */
#define OW_NOTICE_CALLER "onceward"

enum ow_concern {
    OW_CONCERN_APPROVAL,
    OW_CONCERN_UNKNOWN,
    OW_CONCERN_PAUSED,
    OW_CONCERN_DUPLICATES,
    OW_CONCERN_FAILED,
    OW_CONCERN_DENIED,
    OW_CONCERN_ABANDONED,
    OW_CONCERN_LAPSED,
    OW_CONCERN_COMPLETE, /* No trouble: only ow_completed_since() finds it. */
    OW_CONCERN_COUNT,
};
extern const char *const ow_concern_names[];

/* Those that the evidence after its first `length` entries has raised; bit N is the concern N. It
 * costs next to nothing while there is none. */
unsigned ow_concerns_since(const struct ow_operation *operation, size_t length);

/* A number that tells a concern from the same one earlier. It stays while a caller only repeats the
 * operation, and rises when a person decides, a step is applied or another duplicate is found. */
size_t ow_concern_occasion(const struct ow_operation *operation, enum ow_concern concern);

/* Whether it is complete and has reached `level`, which it never had in its first `length` entries.
 * So a recheck counts if it is the first to get that far, and not if it only ends a lapse. */
bool ow_completed_since(const struct ow_operation *operation, size_t length, enum ow_level level);

bool ow_is_notice(const struct ow_operation *operation);
