#include "compiler/sema/exprs/iterators.h"

#include <fmt/core.h>

namespace hfc::sema {
namespace {

// Methods, each between spaces.
constexpr std::string_view kGiveIterators =
    " iter into_iter chars lines split splitn split_whitespace split_ascii_whitespace keys values "
    "into_keys into_values windows chunks union intersection difference map filter filter_map "
    "flat_map flatten enumerate zip chain rev skip take step_by skip_while take_while cloned "
    "copied ";
constexpr std::string_view kAdvanceIterators = " next nth find find_map position any all ";
constexpr std::string_view kReadIterators =
    " collect count len last sum product fold reduce min max min_by max_by min_by_key max_by_key "
    "for_each unzip partition clone ";

bool calls_one_of(const ast::Expr& expr, std::string_view methods) {
  return expr.kind == ast::Expr::Kind::Method &&
         methods.find(fmt::format(" {} ", expr.path.last().text)) != std::string_view::npos;
}

struct VariableUses {
  std::string_view name;
  bool advanced = false;
  bool as_collection = false;

  void add(const ast::Expr& expr) {
    using enum ast::Expr::Kind;
    for (const ast::Expr& arg : expr.args) add(arg);
    if (expr.kind != Method && expr.kind != Index && expr.kind != Slice) return;
    const ast::Expr& receiver = expr.args[0];
    if (receiver.kind != Path || receiver.path.last().text != name) return;
    if (calls_one_of(expr, kAdvanceIterators)) {
      advanced = true;
    } else if (!calls_one_of(expr, kGiveIterators) && !calls_one_of(expr, kReadIterators)) {
      as_collection = true;
    }
  }
};

}  // namespace

Advanced how_advanced(const ast::Expr& let, std::span<const ast::Expr> following) {
  const ast::Parameter& declared = let.params[0];
  const ast::Expr& value = let.args[0];
  const bool is_range = value.kind == ast::Expr::Kind::Binary && value.op.text.starts_with("..");
  if (declared.pattern.kind != ast::Pattern::Kind::Name || !declared.pattern.is_mut ||
      declared.type.kind != ast::Type::Kind::Inferred ||
      (!is_range && !calls_one_of(value, kGiveIterators)))
    return Advanced::ByNext;
  VariableUses uses{declared.pattern.path.last().text};
  for (const ast::Expr& statement : following) uses.add(statement);
  if (!uses.advanced) return Advanced::ByNext;
  return uses.as_collection ? Advanced::ByNth : Advanced::AsInRust;
}

}  // namespace hfc::sema
