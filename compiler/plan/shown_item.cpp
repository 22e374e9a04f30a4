#include "compiler/plan/shown_item.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "compiler/analysis/columns.h"

namespace hfc::plan {
namespace {

// Other columns may have been left empty, and showing them would make the program carry them.
std::set<uint32_t> needed_columns(const Program& program, const Path& path, size_t position) {
  const Step& step = path.steps[position];
  ColumnUse use = column_use(program, step.function);
  for (const auto [copied, variable] : llvm::zip(use.result, step.out)) {
    const auto reads_it = [wanted = variable](const Step& later) {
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

bool follows_from_input_row(const Dataflow& flow, const Path& path, size_t position) {
  const Step& first = path.steps[0];
  return first.kind == StepKind::Read &&
         flow.endpoints[first.endpoints[0]].kind == EndpointKind::Input &&
         std::all_of(path.steps.begin(), path.steps.begin() + static_cast<ptrdiff_t>(position),
                     [](const Step& step) {
                       return step.stores.empty() || step.kind == StepKind::Exchange;
                     });
}

ShownItem shown_item(const Program& program, const Path& path, size_t position, TypeId item) {
  constexpr size_t kMostShown = 32;
  const size_t count = column_count(program.types, item);
  std::set<uint32_t> shown = needed_columns(program, path, position);
  while (!shown.empty() && (shown.size() > kMostShown || *shown.rbegin() >= count))
    shown.erase(*shown.rbegin());
  uint32_t next = 0;
  return {pattern_of(program.types, item, shown, next), {shown.begin(), shown.end()}};
}

}  // namespace hfc::plan
