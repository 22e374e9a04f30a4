#include "compiler/plan/stored.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compiler/plan/text.h"
#include "compiler/plan/verifier.h"
#include "compiler/plan/verify_stores.h"

namespace hfc::plan {
namespace {

// No line of a plan is this one.
constexpr std::string_view kBeforeCluster = "\n--- on a cluster\n";

// Compares the types of two programs by their structure.
class SameType {
 public:
  SameType(const Program& first, const Program& second) : a_(first.types), b_(second.types) {}

  bool operator()(TypeId first, TypeId second) {
    if (equal_.contains({first, second})) return true;
    const Type &a = a_[first], &b = b_[second];
    if (a.kind != b.kind || a.labels != b.labels ||
        !std::ranges::equal(a.parts, b.parts, std::ref(*this))) {
      return false;
    }
    equal_.emplace(first, second);
    return true;
  }

 private:
  const Types &a_, &b_;
  std::set<std::pair<TypeId, TypeId>> equal_;
};

void bind_externs(Program& stored, const Program& written) {
  SameType same(stored, written);
  for (Function& function : stored.functions) {
    if (function.header.empty()) continue;
    const auto declared =
        std::find_if(written.functions.begin(), written.functions.end(), [&](const Function& own) {
          return function.name == own.name && function.header == own.header &&
                 function.assumed_pure == own.assumed_pure && same(function.result, own.result) &&
                 std::ranges::equal(function.params, own.params, std::ref(same), &Pattern::type,
                                    &Pattern::type);
        });
    if (declared == written.functions.end()) {
      throw PlanError(fmt::format(
          "it calls the extern function `{}` of \"{}\", which the program does not declare so",
          function.name, function.header));
    }
    const std::string& path = written.sources[declared->range.file].path;
    const auto known = std::find_if(stored.sources.begin(), stored.sources.end(),
                                    [&](const SourceFile& file) { return file.path == path; });
    function.range = declared->range;
    function.range.file = FileId(static_cast<size_t>(known - stored.sources.begin()));
    if (known == stored.sources.end()) stored.sources.add({path, ""});
  }
}

Plan read_stored_plan(std::string_view text, const Program& written, bool for_cluster) {
  Plan plan = parse_plan(text);
  verify_plan(plan);
  require(plan.for_cluster == for_cluster, "it confuses one process with a cluster");
  plan.declarations.sources[FileId(0)].path = written.sources[FileId(0)].path;
  bind_externs(plan.declarations, written);
  return plan;
}

std::vector<InputStream> params_of(const Program& program) {
  std::vector<InputStream> params;
  for (const Global& global : program.globals) {
    if (global.is_param) params.push_back({global.name, program.functions[global.value].result});
  }
  return params;
}

}  // namespace

std::string print_stored_plans(const Plan& process, const Plan* cluster) {
  std::string text = print_plan(process);
  if (cluster != nullptr) text.append(kBeforeCluster).append(print_plan(*cluster));
  return text;
}

StoredPlans read_stored_plans(std::string_view text, const Program& written) {
  if (text.size() > kMostStoredBytes)
    throw PlanError(fmt::format("it is longer than {} MiB", kMostStoredBytes >> 20));
  const size_t end = text.find(kBeforeCluster);
  StoredPlans plans = {read_stored_plan(text.substr(0, end), written, false), std::nullopt};
  if (end == text.npos) return plans;
  plans.cluster = read_stored_plan(text.substr(end + kBeforeCluster.size()), written, true);
  require(same_interface(plans.process, *plans.cluster),
          "on a cluster it has other inputs, outputs or params");
  return plans;
}

bool same_interface(const Plan& a, const Plan& b) {
  const Program &first = a.declarations, &second = b.declarations;
  SameType same(first, second);
  const auto alike = [&](const auto& x, const auto& y) {
    return x.name == y.name && same(x.type, y.type);
  };
  return std::ranges::equal(first.inputs, second.inputs, alike) &&
         std::ranges::equal(first.outputs, second.outputs, alike) &&
         std::ranges::equal(params_of(first), params_of(second), alike);
}

}  // namespace hfc::plan
