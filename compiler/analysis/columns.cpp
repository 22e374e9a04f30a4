#include "compiler/analysis/columns.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/closures/terms.h"
#include "compiler/analysis/families.h"

namespace hfc {
namespace {

// Follows columns through patterns, fields, records, lets and calls. Anything else examines them.
class ColumnTracer {
 public:
  ColumnTracer(const Program& program, FunctionId id, ColumnUse& use, size_t& budget)
      : program_(program), function_(program.functions[id]), use_(use), budget_(budget) {
    for (const Local& local : function_.locals) locals_.push_back(computed(local.type));
  }

  Columns call(const std::vector<Columns>& arguments) {
    if (!function_.header.empty()) return examine(arguments, function_.result);
    for (size_t i = 0; i < arguments.size(); ++i) bind(function_.params[i], arguments[i]);
    const Columns result = trace(function_.body);
    return is_straight_ && !function_.in_place ? result : examine({result}, function_.result);
  }

  Columns computed(TypeId type) const {
    return Columns(type ? column_count(program_.types, type) : 0, ColumnUse::kComputed);
  }

 private:
  Columns examine(const std::vector<Columns>& values, TypeId result) {
    use_.only_rearranges = false;
    for (const Columns& value : values) use_.examined.insert(value.begin(), value.end());
    return computed(result);
  }

  void bind(const Pattern& pattern, const Columns& value) {
    if (pattern.kind == PatternKind::Bind) {
      locals_[pattern.index] = value;
      for (const Pattern& part : pattern.parts) bind(part, value);
    } else if (pattern.kind == PatternKind::Record) {
      for (size_t i = 0; i < pattern.parts.size(); ++i) {
        bind(pattern.parts[i], pick(value, field_columns(program_.types, pattern.type, i)));
      }
    } else if (pattern.kind != PatternKind::Wildcard) {
      examine({value}, {});
    }
  }

  Columns trace(const Expr& expr) {
    if (expr.kind == ExprKind::Local) return locals_[expr.index];
    std::vector<Columns> args;
    for (const Expr& arg : expr.args) args.push_back(trace(arg));
    is_straight_ &= expr.kind != ExprKind::Return && !changes_first_argument(expr);
    if (expr.kind == ExprKind::Block && expr.args.back().type == expr.type) return args.back();
    if (expr.kind == ExprKind::Let) return bind(expr.patterns[0], args[0]), Columns();
    if (expr.kind == ExprKind::Field) {
      return pick(args[0], field_columns(program_.types, expr.args[0].type, expr.index));
    }
    if (expr.kind == ExprKind::Call && budget_ > 0) {
      --budget_;
      return ColumnTracer(program_, FunctionId(expr.index), use_, budget_).call(args);
    }
    if (expr.kind != ExprKind::Record) return examine(args, expr.type);
    Columns all;
    for (const Columns& field : args) llvm::append_range(all, field);
    return all;
  }

  const Program& program_;
  const Function& function_;
  ColumnUse& use_;
  size_t& budget_;  // Of calls to follow, which ends any recursion.
  std::vector<Columns> locals_;
  bool is_straight_ = true;  // No local changes, and nothing returns early.
};

// For each column of an operator's output, that of the input which it copies; as in ColumnUse.
Columns copied_columns(const Program& program, const Node& node, size_t port) {
  const TypeId item = program[node.inputs[port].from].type;
  if (node.op == Op::Project) return node.columns;
  if (node.op == Op::Map) return column_use(program, node.functions[0]).result;
  if (node.join) {
    Columns copied;
    for (JoinColumn column : node.join->result) {
      for (const JoinColumns& equal : node.join->equal) {
        const auto own = std::ranges::find(equal, port, &JoinColumn::input);
        if (own != equal.end() && llvm::is_contained(equal, column)) column = *own;
      }
      const bool is_own = column.input == port && column.index < column_count(program.types, item);
      copied.push_back(is_own ? column.index : ColumnUse::kComputed);
    }
    return copied;
  }
  if (is_keyed(node.op) && (is_reduction(node.op) || is_grow(node.op))) {
    return key_columns(program, node, 0);
  }
  // These treat each distinct item by itself, and changes() adds its columns after the item's.
  constexpr std::array kItemByItem = {Op::Filter,    Op::Union,   Op::Chain,  Op::Persist,
                                      Op::Unpersist, Op::Changes, Op::Unique, Op::Sort,
                                      Op::SortByKey, Op::Weigh,   Op::Enter,  Op::Leave};
  return llvm::is_contained(kItemByItem, node.op) ? all_columns(program.types, item) : Columns();
}

bool divides_by_constant(const Expr& expr) {
  if (expr.builtin != Builtin::Div && expr.builtin != Builtin::Rem) return false;
  const auto* divisor = std::get_if<int64_t>(&expr.args[1].literal);
  return expr.args[1].kind == ExprKind::Literal && divisor != nullptr && *divisor > 0;
}

}  // namespace

ColumnUse column_use(const Program& program, FunctionId function, size_t parameter) {
  constexpr size_t kMostCalls = 32;
  size_t budget = kMostCalls;
  ColumnUse use = {{}, {}, true};
  ColumnTracer tracer(program, function, use, budget);
  std::vector<Columns> arguments;
  for (const Pattern& param : program.functions[function].params) {
    arguments.push_back(arguments.size() == parameter ? all_columns(program.types, param.type)
                                                      : tracer.computed(param.type));
  }
  use.result = tracer.call(arguments);
  use.examined.erase(ColumnUse::kComputed);
  return use;
}

std::optional<Columns> projection_of(const Program& program, FunctionId function) {
  const ColumnUse use = column_use(program, function);
  return use.only_rearranges ? std::optional(use.result) : std::nullopt;
}

bool can_fail(const Program& program, FunctionId function) {
  const Function& callee = program.functions[function];
  bool fails = !callee.header.empty();
  walk(callee.body, [&](const Expr& expr) {
    const bool applies = expr.kind == ExprKind::Builtin || expr.kind == ExprKind::Update;
    const TypeId result = expr.kind == ExprKind::Update ? expr.args[0].type : expr.type;
    fails |= expr.kind == ExprKind::Call || expr.kind == ExprKind::While ||
             (applies && !divides_by_constant(expr) &&
              !never_fails(expr.builtin, program.types.kind(result)));
  });
  return fails;
}

bool may_panic(const Program& program, const Node& node) {
  bool panics = node.op == Op::Assert;
  std::vector<FunctionId> unread = functions_of(node);
  std::set<FunctionId> reached(unread.begin(), unread.end());
  while (!panics && !unread.empty()) {
    const Function& function = program.functions[unread.back()];
    unread.pop_back();
    panics = !function.header.empty();
    walk(function.body, [&](const Expr& expr) {
      panics |= expr.is(Builtin::Panic);
      if (expr.kind == ExprKind::Call && reached.emplace(expr.index).second) {
        unread.emplace_back(expr.index);
      }
    });
  }
  return panics;
}

std::optional<Columns> source_columns(const Program& program, const Node& node, size_t port,
                                      const Columns& columns) {
  if (!node.inputs[port].from) return std::nullopt;
  const Columns copied = copied_columns(program, node, port);
  const auto is_copied = [&](uint32_t column) {
    return column < copied.size() && copied[column] != ColumnUse::kComputed;
  };
  if (columns.empty() || !llvm::all_of(columns, is_copied)) return std::nullopt;
  return pick(copied, columns);
}

bool holds_lattice(const Types& types, TypeId type) { return types.holds(type, is_lattice_kind); }

}  // namespace hfc
