#include "format1/frozen/ir/expr.h"

#include <array>

namespace frozen {
namespace {

struct BuiltinInfo {
  std::string_view name;
  Effect effect;
};

constexpr std::array kBuiltins = {
#define FROZEN_BUILTIN(id, name, effect) BuiltinInfo{name, Effect::effect},
#include "format1/frozen/ir/builtins.def"
};

}  // namespace

std::string_view builtin_name(Builtin builtin) {
  return kBuiltins.at(static_cast<size_t>(builtin)).name;
}

Effect builtin_effect(Builtin builtin) { return kBuiltins.at(static_cast<size_t>(builtin)).effect; }

}  // namespace frozen
