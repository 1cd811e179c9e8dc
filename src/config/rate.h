/* Reads a destination's `rate`. */
#pragma once

#include "config/setting/setting.h"
#include "core/intent.h"

struct ow_rate ow_read_rate(struct ow_loader *loader, const struct ow_setting *setting);

/* How many operations it can keep busy, if that is fewer than `most`. */
size_t ow_rate_concurrency(const struct ow_rate *rate, size_t most);
