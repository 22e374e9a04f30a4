#include "scale.h"

int64_t scale(int64_t n) { return 10 * n; }
