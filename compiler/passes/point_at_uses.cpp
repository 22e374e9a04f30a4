#include "compiler/passes/point_at_uses.h"

#include <filesystem>
#include <map>

namespace hfc {
namespace {

class Relocator {
 public:
  Relocator(Program& program, std::string_view library_dir) : program_(program) {
    namespace fs = std::filesystem;
    for (const SourceFile& source : program.sources) {
      std::error_code ignored;
      const fs::path folder = fs::path(source.path).parent_path();
      in_library_.add(in_library_.size() != 0 &&
                      (fs::equivalent(folder, library_dir, ignored) ||
                       fs::equivalent(folder, fs::path(library_dir) / "implicit", ignored)));
    }
  }

  void run() {
    const size_t written = program_.functions.size();
    for (Node& node : program_.nodes) {
      if (in_library(node.range)) node.range = node.flow_use;
      if (node.aggregation) {
        for (AggregateCall& call : node.aggregation->calls) move(call.range, node.range);
      }
      for (const FunctionId closure : functions_of(node)) relocate(closure, node.range);
    }
    for (const Global& global : program_.globals) relocate(global.value, {});
    for (size_t index = 0; index < written; ++index) {
      const Function& function = program_.functions[FunctionId(index)];
      if (!function.name.empty() && !in_library(function.range)) relocate(FunctionId(index), {});
    }
  }

 private:
  bool in_library(SourceRange range) const { return range.file && in_library_[range.file]; }
  void move(SourceRange& range, SourceRange use) const {
    if (in_library(range) && use.file) range = use;
  }

  // The body is worked on outside the program, whose functions move as copies are added.
  void relocate(FunctionId id, SourceRange use) {
    move(program_.functions[id].range, use);
    Expr body = program_.functions[id].body;
    relocate(body, program_.functions[id].range);
    program_.functions[id].body = std::move(body);
  }

  void relocate(Expr& expr, SourceRange use) {
    move(expr.range, use);
    if (expr.range.file) use = expr.range;
    for (Expr& arg : expr.args) relocate(arg, use);
    if (expr.kind == ExprKind::Call && in_library(program_.functions[FunctionId(expr.index)].range))
      expr.index = copy_for(FunctionId(expr.index), use).index;
  }

  // Each use of a library's function gets a copy of its own.
  FunctionId copy_for(FunctionId function, SourceRange use) {
    const auto [entry, added] = copies_.try_emplace({function, use});
    if (added) {
      entry->second = program_.functions.add(program_.functions[function]);
      relocate(entry->second, use);
    }
    return entry->second;
  }

  Program& program_;
  Store<bool, SourceFile> in_library_;
  std::map<std::pair<FunctionId, SourceRange>, FunctionId> copies_;
};

}  // namespace

void point_at_uses(Program& program, std::string_view library_dir) {
  Relocator(program, library_dir).run();
}

}  // namespace hfc
