#include "compiler/codegen/spelling.h"

#include <fmt/format.h>

#include "compiler/analysis/columns.h"

namespace hfc::codegen {

std::string Spelling::weight(plan::Weight weight) const {
  if (!weight.counted) return "hf::One";
  if (!weight.time) return weight.ranked ? "hf::Ranked" : "hf::i64";
  return fmt::format("hf::Timed<{}>",
                     plan::coordinates(program.types, weight.time) + weight.ranked);
}

std::string Spelling::blaming(FunctionId closure, const std::string& call,
                              std::string_view item) const {
  return can_fail(program, closure)
             ? fmt::format("HF_BLAMING((\"%\", hf::copy_of({})), {})", item, call)
             : call;
}

std::string Spelling::define_helper(std::string_view role, StoreId id, std::string_view body) {
  helpers.open("auto {}()", helper(role, id));
  helpers.lines(body);
  helpers.close();
  return helper(role, id) + "()";
}

std::string Spelling::ended(const std::vector<plan::EndpointId>& sources,
                            const std::vector<StoreId>& deferrals) const {
  std::vector<std::string> all;
  for (const plan::EndpointId id : sources) all.push_back(member(id) + ".ended()");
  for (const StoreId id : deferrals) all.push_back("!" + member(id) + ".holds()");
  return all.empty() ? "true" : fmt::to_string(fmt::join(all, " && "));
}

}  // namespace hfc::codegen
