// What every generated program includes. Rarer operators bring their own headers.
#pragma once

#include "hf/host/define.h"
#include "hf/host/input.h"
#include "hf/host/output.h"
#include "hf/state/deferred.h"
#include "hf/state/expiring.h"
#include "hf/state/group_rows.h"
#include "hf/state/groups.h"
#include "hf/state/join.h"
#include "hf/state/monitor.h"
#include "hf/state/ranked_grow.h"
#include "hf/state/unique.h"
#include "hf/values/builtins.h"
#include "hf/values/values.h"
