// Every type of value, and what all of them can do. generic.h and lattice.h state the contracts.
#pragma once

#include "hf/values/collections.h"
#include "hf/values/date.h"
#include "hf/values/decimal.h"
#include "hf/values/error.h"
#include "hf/values/generic.h"
#include "hf/values/lattices.h"
#include "hf/values/option.h"
#include "hf/values/reverse.h"
#include "hf/values/string.h"
#include "hf/values/tuple.h"
#include "hf/values/union_find.h"
#include "hf/values/vec.h"
