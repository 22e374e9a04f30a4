// What an error shows of the item that a closure has failed on; see hf/host/blame.h.
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "compiler/analysis/columns.h"
#include "compiler/codegen/path_emitter.h"

namespace hfc::codegen {
namespace {

// Whether all that comes to a step is made from the input's row that is being read.
bool follows_from_input_row(const plan::Dataflow& flow, const plan::Path& path, size_t position) {
  const plan::Step& first = path.steps[0];
  return first.kind == StepKind::Read &&
         flow.endpoints[first.endpoints[0]].kind == plan::EndpointKind::Input &&
         std::all_of(path.steps.begin(), path.steps.begin() + static_cast<ptrdiff_t>(position),
                     [](const plan::Step& step) {
                       return step.stores.empty() || step.kind == StepKind::Exchange;
                     });
}

// Other columns may have been left empty, and showing them would make the program carry them.
std::set<uint32_t> needed_columns(const Program& program, const plan::Path& path, size_t position) {
  const plan::Step& step = path.steps[position];
  ColumnUse use = column_use(program, step.function);
  for (const auto [copied, variable] : llvm::zip(use.result, step.out)) {
    const auto reads_it = [wanted = variable](const plan::Step& later) {
      return llvm::is_contained(later.in, wanted);
    };
    if (llvm::any_of(llvm::drop_begin(path.steps, position + 1), reads_it))
      use.examined.insert(copied);
  }
  return use.examined;
}

// The JSON of a value, with % for each column that is shown and _ for the others.
std::string pattern_of(const Types& types, TypeId id, const std::set<uint32_t>& shown,
                       uint32_t& column) {
  const Type& type = types[id];
  if (!is_record(type.kind)) return shown.contains(column++) ? "%" : "_";
  const bool is_named = type.kind == TypeKind::Struct;
  std::vector<std::string> parts;
  for (size_t i = 0; i < type.parts.size(); ++i)
    parts.push_back((is_named ? "\"" + type.labels[i] + "\":" : "") +
                    pattern_of(types, type.parts[i], shown, column));
  return fmt::format("{}{}{}", is_named ? '{' : '[', fmt::join(parts, ","), is_named ? '}' : ']');
}

}  // namespace

std::string PathEmitter::blaming(const Current& at, const std::string& call) const {
  constexpr size_t kMostShown = 32;
  const Program& program = s_.program;
  if (at.signature.takes.size() != 1 || !can_fail(program, at.step.function)) return call;
  if (follows_from_input_row(s_.flow, path_, at.position))
    return fmt::format("HF_BLAMING((), {})", call);
  const std::vector<TypeId> types = column_types(program.types, at.signature.takes[0]);
  std::set<uint32_t> shown = needed_columns(program, path_, at.position);
  while (!shown.empty() && (shown.size() > kMostShown || *shown.rbegin() >= types.size()))
    shown.erase(*shown.rbegin());
  uint32_t next = 0;
  std::string arguments =
      cpp_literal(pattern_of(program.types, at.signature.takes[0], shown, next));
  for (const uint32_t column : shown)
    arguments += fmt::format(", hf::copy_of<{}>({})", s_.type(types[column]),
                             bindings_.value(types[column], {&at.step.in[column], 1}));
  return fmt::format("HF_BLAMING(({}), {})", arguments, call);
}

}  // namespace hfc::codegen
