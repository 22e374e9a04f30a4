// The stages of sema, in order: load, declare, wire, infer, lower.
#include "format1/frozen/sema/sema.h"

#include <algorithm>
#include <array>

#include "format1/frozen/sema/graph/draft.h"
#include "format1/frozen/sema/lower/program.h"

namespace frozen::sema {
namespace {

Definitions check_definitions(const std::deque<Module>& modules, Context& context) {
  const Module& main = context.main;
  Definitions checked;
  for (const ast::TypeDecl& decl : main.file.types) context.types.check_declaration({&decl, &main});
  for (const Module& module : modules) {
    for (const ast::Constant& constant : module.file.constants) {
      if (&module == &main || constant.is_param)
        checked.globals.push_back(context.checker.global({&constant, &module}));
    }
  }
  for (const ast::Function& function : main.file.functions) {
    const Routine* const routine = context.checker.standalone({&function, &main});
    if (routine == nullptr) continue;
    checked.functions.push_back(routine);
  }
  return checked;
}

void check_program(SourceFile main, const std::string& stdlib_dir, Program& program,
                   Diagnostics& diagnostics) try {
  Reporter reporter(diagnostics);
  const std::deque<Module> modules =
      load_modules(std::move(main), stdlib_dir, program.sources, diagnostics, reporter);
  if (diagnostics.has_errors()) return;

  Solver solver(reporter);
  TypeNames types(solver, reporter);
  Checker checker(solver, types, reporter);
  Context context{program, reporter, solver, types, checker, modules.front()};
  declare_streams(context);
  declare_parts(context);
  const Definitions definitions = check_definitions(modules, context);
  wire_graph(context);
  find_timelines(context);
  type_graph(context);
  solver.finish();
  if (!reporter.failed()) lower_program(definitions, context);
} catch (const Abandoned&) {
  assert(diagnostics.has_errors());
}

}  // namespace
}  // namespace frozen::sema

namespace frozen {

Program build_program(SourceFile main, const std::string& stdlib_dir, Diagnostics& diagnostics) {
  Program program;
  sema::check_program(std::move(main), stdlib_dir, program, diagnostics);
  return program;
}

}  // namespace frozen
