#pragma once

#include <cstdint>

int64_t scale(int64_t n);
