// What every generated program includes. Rarer operators bring their own headers.
#pragma once

#include "hf/exchange/stages.h"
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

// Generated code names things that a given program may not use. Other people compile it with their
// own warnings on, which need not know those of another compiler.
// clang-format off
#define HF_PRAGMA(words) _Pragma(#words)
#define HF_SILENCE(warning) HF_PRAGMA(GCC diagnostic ignored warning)
#define HF_BEGIN_GENERATED HF_PRAGMA(GCC diagnostic push) \
  HF_SILENCE("-Wpragmas") HF_SILENCE("-Wunknown-warning-option") HF_SILENCE("-Wshadow") \
  HF_SILENCE("-Wunused-parameter") HF_SILENCE("-Wunused-variable") HF_SILENCE("-Wunused-value") \
  HF_SILENCE("-Wunused-but-set-parameter") HF_SILENCE("-Wunused-but-set-variable") \
  HF_SILENCE("-Wunused-lambda-capture") HF_SILENCE("-Wunused-function") HF_SILENCE("-Wtype-limits")
#define HF_END_GENERATED HF_PRAGMA(GCC diagnostic pop)
// clang-format on
