#include "compiler/sema/relational/joins.h"

#include <algorithm>
#include <array>

#include "compiler/sema/exprs/conversions.h"

namespace hfc::sema {
namespace {

bool reads_any(const TypedExpr& typed, const Variables& variables) {
  VariableSet reads;
  add_reads(typed, reads);
  return !among(variables, reads).empty();
}

std::string mirrored(std::string op) {
  if (op[0] == '<' || op[0] == '>') op[0] = op[0] == '<' ? '>' : '<';
  return op;
}

}  // namespace

TypedExpr* reversed(TypedExpr* value, Names& names, ExprBuilder& exprs) {
  return exprs.make(ExprKind::Record, names.types().reverse(value->type), value->range, {value});
}

Comparison comparison_across(const Condition& condition, const Variables& left,
                             const Variables& right) {
  if (condition.op.empty()) return {};
  const auto divides = [&](const TypedExpr& a, const TypedExpr& b) {
    return reads_any(a, left) && !reads_any(a, right) && reads_any(b, right) && !reads_any(b, left);
  };
  if (divides(*condition.left, *condition.right))
    return {condition.left, condition.right, condition.op};
  if (divides(*condition.right, *condition.left))
    return {condition.right, condition.left, mirrored(condition.op)};
  return {};
}

// A key is computed for every row of its side. So one that can fail, other than by overflow, must
// be the only key, with nothing left to test before it.
JoinWriter::Sorted JoinWriter::sort_conditions(const Rows& left, const Rows& right) {
  const Variables lefts = left.variables();
  const Variables rights = right.variables();
  const bool has_safe_key = std::ranges::any_of(conditions_, [&](const Condition& each) {
    return comparison_across(each, lefts, rights).is_equality() && risk_of(*each.test) != Risk::Any;
  });
  Sorted sorted;
  for (const Condition& condition : conditions_) {
    const Risk risk = risk_of(*condition.test);
    const Comparison comparison = comparison_across(condition, lefts, rights);
    const bool comes_first = !has_safe_key && sorted.left_key.empty() && sorted.later_tests.empty();
    if (comparison.is_equality() && (risk != Risk::Any || comes_first)) {
      add_key(comparison, sorted);
    } else if (risk == Risk::None && !reads_any(*condition.test, lefts)) {
      sorted.right_tests.push_back(condition.test);
    } else if (risk == Risk::None && !reads_any(*condition.test, rights)) {
      sorted.left_tests.push_back(condition.test);
    } else {
      sorted.later_tests.push_back(condition.test);
    }
  }
  return sorted;
}

// With no None among the right keys, a None on the left finds no partner.
void JoinWriter::add_key(const Comparison& equality, Sorted& sorted) {
  std::array sides = {equality.left, equality.right};
  if (equality.op == "==" && Solver::is(equality.right->type, TypeKind::Option))
    sorted.right_tests.push_back(exprs_.is_some(equality.right));
  Conversions(exprs_).fit_branches(sides, Dialect::Query);
  sorted.left_key.push_back(sides[0]);
  sorted.right_key.push_back(sides[1]);
}

Rows JoinWriter::filtered(Rows rows, const std::vector<TypedExpr*>& tests) {
  for (TypedExpr* test : tests) rows = out_.filter(rows, test);
  return rows;
}

Rows JoinWriter::keyed(const Rows& rows, TypedExpr* key, const VariableSet& wanted) {
  const Variables kept = among(rows.variables(), wanted);
  return {out_.map(rows, out_.tuple({key, out_.value_of(kept)})),
          out_.tuple({out_.anything(key->type), out_.pattern_of(kept)})};
}

Rows JoinWriter::pairs(const Rows& left, const Rows& right, VariableSet wanted, bool as_sets) {
  Sorted sorted = sort_conditions(left, right);
  for (const TypedExpr* test : sorted.later_tests) add_reads(*test, wanted);
  Rows a = filtered(left, sorted.left_tests);
  Rows b = filtered(right, sorted.right_tests);
  // A join keeps its second side and lets the first stream past.
  if (a.stream.bulk < b.stream.bulk) {
    std::swap(a, b);
    std::swap(sorted.left_key, sorted.right_key);
  }
  Op op = as_sets ? Op::Join : Op::JoinMultiset;
  Pat* pattern = nullptr;
  std::vector<TypedExpr*> aliases;
  if (sorted.left_key.empty()) {
    op = as_sets ? Op::CrossJoin : Op::CrossJoinMultiset;
    a = out_.project(a, among(a.variables(), wanted));
    b = out_.project(b, among(b.variables(), wanted));
    pattern = out_.tuple({a.pattern, b.pattern});
  } else {
    // A variable that is a part of the key is stored once, as that.
    std::vector<Pat*> key;
    for (size_t i = 0; i < sorted.left_key.size(); ++i) {
      Variable* named = nullptr;
      for (const TypedExpr* part : {sorted.left_key[i], sorted.right_key[i]}) {
        if (part->kind != ExprKind::Local || wanted.erase(part->variable) == 0) continue;
        if (named == nullptr) {
          named = part->variable;
        } else {
          aliases.push_back(exprs_.let(exprs_.binder(part->variable), out_.local(named)));
          aliases.back()->is_argument = true;
        }
      }
      key.push_back(named != nullptr ? exprs_.binder(named)
                                     : out_.anything(sorted.left_key[i]->type));
    }
    a = keyed(a, out_.tuple(sorted.left_key), wanted);
    b = keyed(b, out_.tuple(sorted.right_key), wanted);
    pattern = out_.tuple({out_.tuple(key), out_.tuple({a.pattern->parts[1], b.pattern->parts[1]})});
  }
  return filtered({out_.add(op, {a.stream, b.stream}, pattern->type), pattern, aliases},
                  sorted.later_tests);
}

// Where the join's key does not decide, the key is all that the conditions read of a left row.
JoinWriter::Partners JoinWriter::partners(const Rows& left, const Rows& right) {
  const Sorted sorted = sort_conditions(left, right);
  if (sorted.left_tests.empty() && sorted.later_tests.empty()) {
    return {out_.tuple(sorted.left_key),
            out_.map(filtered(right, sorted.right_tests), out_.tuple(sorted.right_key))};
  }
  VariableSet reads;
  for (const Condition& condition : conditions_) add_reads(*condition.test, reads);
  const Variables asked = among(left.variables(), reads);
  TypedExpr* key = out_.value_of(asked);
  return {key, out_.map(pairs(left, right, {asked.begin(), asked.end()}, true), key)};
}

Rows JoinWriter::semi(const Rows& left, const Rows& right) {
  const Rows all = out_.settle(left);
  const Partners found = partners(all, right);
  const Rows keys = out_.items(out_.add(Op::Unique, found.keys));
  const Rows a = keyed(all, found.key, needed_);
  const Rows b = keyed(keys, out_.local(keys.pattern->variable), {});
  Pat* pattern =
      out_.tuple({a.pattern->parts[0], out_.tuple({a.pattern->parts[1], b.pattern->parts[1]})});
  return {out_.add(Op::JoinMultiset, {a.stream, b.stream}, pattern->type), pattern};
}

Rows JoinWriter::anti(const Rows& left, const Rows& right) {
  return without_partner(out_.settle(left), right, needed_);
}

Rows JoinWriter::without_partner(const Rows& left, const Rows& right, const VariableSet& wanted) {
  const Partners found = partners(left, right);
  const Rows all = keyed(left, found.key, wanted);
  return {out_.add(Op::AntiJoin, {all.stream, found.keys}, all.stream.item), all.pattern};
}

Variables JoinWriter::padded_result(const Rows& left, const std::vector<Padding>& padded) const {
  Variables all = left.variables();
  for (const Padding& each : padded) all.push_back(each.outer);
  return among(all, needed_);
}

Stream JoinWriter::pad(const Rows& rows, const Variables& result,
                       const std::vector<Padding>& padded) {
  const Variables present = rows.variables();
  std::vector<TypedExpr*> values;
  for (Variable* variable : result) {
    const auto padding = std::ranges::find(padded, variable, &Padding::outer);
    values.push_back(padding == padded.end() ? out_.local(variable)
                     : std::ranges::count(present, padding->inner) != 0
                         ? exprs_.optional(out_.local(padding->inner))
                         : exprs_.variant(variable->type, 0, nullptr, out_.at));
  }
  return out_.map(rows, out_.tuple(std::move(values)));
}

Rows JoinWriter::outer(const Rows& left, const Rows& right, const std::vector<Padding>& padded,
                       bool full) {
  const Rows all = out_.settle(left);
  const Variables result = padded_result(all, padded);
  VariableSet wanted = needed_;
  for (const Padding& each : padded) {
    if (needed_.contains(each.outer)) wanted.insert(each.inner);
  }
  std::vector<Stream> parts = {pad(pairs(all, right, wanted, false), result, padded),
                               pad(without_partner(all, right, wanted), result, padded)};
  if (full) parts.push_back(pad(without_partner(right, all, wanted), result, padded));
  Ty item = parts.front().item;
  return {out_.add(Op::Union, std::move(parts), item), out_.pattern_of(result)};
}

// The right rows of each key are kept as one list in the order of time, which each left row
// searches. A time is (value, rank, row). The ranks put a left row before or after the right rows
// of an equal value, and the row decides among those.
Rows JoinWriter::asof(const Rows& left, const Rows& right, const std::vector<Padding>& padded) {
  const Rows all = out_.settle(left);
  const Variables rights = right.variables();
  Sorted sorted;
  Comparison bound;
  for (const Condition& condition : conditions_) {
    const Comparison comparison = comparison_across(condition, all.variables(), rights);
    if (comparison.is_equality()) {
      add_key(comparison, sorted);
    } else if (!comparison.op.empty()) {
      bound = comparison;
    } else {
      sorted.right_tests.push_back(condition.test);
    }
  }
  Sorted times;
  add_key({bound.left, bound.right, "=="}, times);
  const auto time = [&](TypedExpr* value, int64_t rank, TypedExpr* row) {
    // A None must stay the least value, so that it finds nothing.
    const auto reverse = [&](TypedExpr* part) { return reversed(part, names_, exprs_); };
    if (bound.op[0] == '<') {
      value = Solver::is(value->type, TypeKind::Option)
                  ? exprs_.map_option(value,
                                      [&](TypedExpr* held) { return exprs_.some(reverse(held)); })
                  : reverse(value);
    }
    return out_.tuple({value, exprs_.literal(TypeKind::I8, rank, out_.at), row});
  };
  TypedExpr* partner = exprs_.some(out_.value_of(rights));
  TypedExpr* left_time = time(times.left_key[0], bound.op.ends_with('=') ? 2 : 0,
                              exprs_.variant(partner->type, 0, nullptr, out_.at));
  VariableSet wanted = needed_;
  add_reads(*left_time, wanted);
  const Rows a = keyed(all, out_.tuple(sorted.left_key), wanted);

  Rows b = filtered(filtered(right, sorted.right_tests), times.right_tests);
  TypedExpr* right_key = out_.tuple(sorted.right_key);
  Variable* key = exprs_.variable("key", right_key->type, out_.at);
  b.lets.push_back(exprs_.let(exprs_.binder(key), right_key));
  const Rows lists = out_.least(b, {key}, exprs_.literal(TypeKind::I64, INT64_MAX, out_.at),
                                time(times.right_key[0], 1, partner));

  Variable* list = lists.variables().back();
  TypedExpr* latest = exprs_.make(Builtin::LastUpTo, exprs_.solver().option(left_time->type),
                                  out_.at, {out_.local(list), left_time});
  const Variables result = among(a.variables(), needed_);
  const auto with_partner = [&](const Rows& rows, TypedExpr* row) {
    return out_.map(rows, out_.tuple({out_.value_of(result), row}));
  };
  Pat* pair =
      out_.tuple({a.pattern->parts[0], out_.tuple({a.pattern->parts[1], exprs_.binder(list)})});
  const Stream searched = with_partner(
      {out_.add(Op::JoinMultiset, {a.stream, lists.stream}, pair->type), pair},
      exprs_.map_option(latest, [&](TypedExpr* entry) { return exprs_.field(entry, 2, out_.at); }));
  const Stream alone = with_partner(
      {out_.add(Op::AntiJoin, {a.stream, out_.map(b, out_.local(key))}, a.stream.item), a.pattern},
      exprs_.variant(partner->type, 0, nullptr, out_.at));

  Variable* found = exprs_.variable("partner", partner->type, out_.at);
  Rows joined{out_.add(Op::Union, {searched, alone}, alone.item),
              out_.tuple({out_.pattern_of(result), exprs_.binder(found)})};
  for (const Padding& each : padded) {
    if (!needed_.contains(each.outer)) continue;
    const auto index = static_cast<size_t>(std::ranges::find(rights, each.inner) - rights.begin());
    TypedExpr* value = exprs_.map_option(out_.local(found), [&](TypedExpr* row) {
      return exprs_.optional(rights.size() == 1 ? row : exprs_.field(row, index, out_.at));
    });
    joined.lets.push_back(exprs_.let(exprs_.binder(each.outer), value));
  }
  return joined;
}

}  // namespace hfc::sema
