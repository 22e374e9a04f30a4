#include "compiler/ir/expr.h"

#include <array>

namespace hfc {
namespace {

struct BuiltinInfo {
  std::string_view name;
  Effect effect;
};

constexpr std::array kBuiltins = {
#define HFC_BUILTIN(id, name, effect) BuiltinInfo{name, Effect::effect},
#include "compiler/ir/builtins.def"
};

}  // namespace

std::string_view builtin_name(Builtin builtin) {
  return kBuiltins.at(static_cast<size_t>(builtin)).name;
}

Effect builtin_effect(Builtin builtin) { return kBuiltins.at(static_cast<size_t>(builtin)).effect; }

std::optional<Builtin> find_builtin(std::string_view name) {
  for (size_t i = 0; i < kBuiltins.size(); ++i) {
    if (kBuiltins[i].name == name) return static_cast<Builtin>(i);
  }
  return std::nullopt;
}

}  // namespace hfc
