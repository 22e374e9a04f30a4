#include "compiler/sema/lower/exhaustive.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compiler/sema/numbers.h"

namespace hfc::sema {
namespace {

// The problem is NP-hard, so the search is bounded.
constexpr size_t kMaxCoverageWork = 20'000'000;
constexpr size_t kMaxCoverageDepth = 2'000;

class Coverage {
 public:
  // In rows, columns and witnesses, the first column is last. Null matches anything.
  using Row = std::vector<const Pattern*>;
  using Witness = std::optional<std::vector<std::string>>;

  Coverage(const Types& types, Reporter& reporter, SourceRange at)
      : types_(types), reporter_(reporter), at_(at) {}

  Witness find(const std::vector<Row>& rows, std::vector<TypeId> columns) {
    if (rows.empty()) return std::vector<std::string>(columns.size(), "_");
    const Override<size_t> deeper(depth_, depth_ + 1);
    spend(rows.size() * (columns.size() + 1));
    if (std::ranges::any_of(rows,
                            [](const Row& row) { return std::ranges::all_of(row, is_total); })) {
      return std::nullopt;
    }
    std::vector<Row> plain;
    for (const Row& row : rows) add_alternatives(row, plain);
    const TypeId type = columns.back();
    columns.pop_back();
    const TypeKind kind = types_.kind(type);
    const bool tested =
        std::ranges::any_of(plain, [](const Row& row) { return row.back() != nullptr; });
    if (!tested || kind == TypeKind::String || kind == TypeKind::F64) {
      return try_case(
          plain, columns, {}, [](const Pattern&) { return false; }, "_", "");
    }
    if (is_record(kind)) return try_record(plain, columns, types_[type]);
    if (kind == TypeKind::Enum || kind == TypeKind::Option) {
      return try_variants(plain, columns, types_[type]);
    }
    return try_numbers(plain, columns, kind);
  }

 private:
  void spend(size_t work) {
    work_ += work;
    if (work_ > kMaxCoverageWork || depth_ > kMaxCoverageDepth) {
      reporter_.too_large(at_,
                          "these patterns are too intricate to check; end them with a `_` arm");
    }
  }

  static bool is_total(const Pattern* pattern) {
    if (pattern == nullptr || pattern->kind == PatternKind::Wildcard) return true;
    return (pattern->kind == PatternKind::Bind || pattern->kind == PatternKind::Record) &&
           std::ranges::all_of(pattern->parts, [](const Pattern& part) { return is_total(&part); });
  }

  void add_alternatives(Row row, std::vector<Row>& rows) {
    spend(row.size());
    const Pattern* const head = row.back();
    if (is_total(head)) {
      row.back() = nullptr;
    } else if (head->kind == PatternKind::Bind || head->kind == PatternKind::Or) {
      for (const Pattern& part : head->parts) {
        row.back() = &part;
        add_alternatives(row, rows);
      }
      return;
    }
    rows.push_back(std::move(row));
  }

  // Looks among the values of the first column that `admits` describes, whose parts are `parts`.
  template <class Admits>
  Witness try_case(const std::vector<Row>& rows, std::vector<TypeId> columns,
                   const std::vector<TypeId>& parts, const Admits& admits, const std::string& open,
                   const std::string& close, const std::vector<std::string>& labels = {}) {
    spend(rows.size());
    std::vector<Row> kept;
    for (const Row& row : rows) {
      const Pattern* const head = row.back();
      if (head != nullptr && !admits(*head)) continue;
      Row& next = kept.emplace_back(row.begin(), row.end() - 1);
      for (size_t i = parts.size(); i-- > 0;)
        next.push_back(head != nullptr ? &head->parts[i] : nullptr);
    }
    columns.insert(columns.end(), parts.rbegin(), parts.rend());
    Witness witness = find(kept, std::move(columns));
    if (!witness) return witness;
    std::string text = open;
    for (size_t i = 0; i < parts.size(); ++i, witness->pop_back()) {
      text += (i == 0 ? "" : ", ") + (labels.empty() ? "" : labels[i] + ": ") + witness->back();
    }
    witness->push_back(text + close);
    return witness;
  }

  Witness try_record(const std::vector<Row>& rows, const std::vector<TypeId>& columns,
                     const Type& type) {
    const bool tuple = type.kind == TypeKind::Tuple;
    return try_case(
        rows, columns, type.parts, [](const Pattern&) { return true; },
        tuple ? "(" : type.name + " { ", tuple ? ")" : " }", type.labels);
  }

  Witness try_variants(const std::vector<Row>& rows, const std::vector<TypeId>& columns,
                       const Type& type) {
    const bool option = type.kind == TypeKind::Option;
    for (size_t i = 0; i < (option ? 2 : type.parts.size()); ++i) {
      const std::string name = !option  ? type.name + "::" + type.labels[i]
                               : i == 0 ? "None"
                                        : "Some";
      const bool bare = option ? i == 0 : types_.is_unit(type.parts[i]);
      const std::vector<TypeId> payload(bare ? 0 : 1, type.parts[option ? 0 : i]);
      Witness witness = try_case(
          rows, columns, payload, [&](const Pattern& head) { return head.index == i; },
          bare ? name : name + "(", bare ? "" : ")");
      if (witness) return witness;
    }
    return std::nullopt;
  }

  Witness try_numbers(const std::vector<Row>& rows, const std::vector<TypeId>& columns,
                      TypeKind kind) {
    const auto bounds = [kind](const Pattern& head) {
      const bool range = head.kind == PatternKind::Range;
      return std::pair(rank_of(std::get<int64_t>((range ? head.parts[0] : head).literal), kind),
                       rank_of(std::get<int64_t>((range ? head.parts[1] : head).literal), kind));
    };
    // Between two neighbouring cuts, all values match the same rows.
    std::set<uint64_t> cuts = {0, rank_of(0, kind)};
    for (const Row& row : rows) {
      if (row.back() == nullptr) continue;
      const auto [low, high] = bounds(*row.back());
      cuts.insert(low);
      if (high < rank_of(greatest_value(kind), kind)) cuts.insert(high + 1);
    }
    // Small values make the best examples.
    std::vector<uint64_t> order(cuts.begin(), cuts.end());
    std::rotate(order.begin(), std::ranges::find(order, rank_of(0, kind)), order.end());
    for (const uint64_t cut : order) {
      const auto admits = [&](const Pattern& head) {
        return bounds(head).first <= cut && cut <= bounds(head).second;
      };
      Witness witness = try_case(rows, columns, {}, admits, example(cut, kind), "");
      if (witness) return witness;
    }
    return std::nullopt;
  }

  static std::string example(uint64_t rank, TypeKind kind) {
    if (kind == TypeKind::Bool) return rank == 0 ? "false" : "true";
    if (!is_integer(kind)) return "_";
    if (!is_signed(kind)) return std::to_string(rank);
    if (rank == 0) return fmt::format("{}::MIN", type_kind_name(kind));
    return std::to_string(static_cast<int64_t>(rank + static_cast<uint64_t>(least_value(kind))));
  }

  const Types& types_;
  Reporter& reporter_;
  SourceRange at_;
  size_t work_ = 0;
  size_t depth_ = 0;
};

}  // namespace

std::optional<std::string> uncovered_value(const Types& types, TypeId type,
                                           const std::vector<const Pattern*>& patterns,
                                           Reporter& reporter, SourceRange at) {
  std::vector<Coverage::Row> rows;
  rows.reserve(patterns.size());
  for (const Pattern* pattern : patterns) rows.push_back({pattern});
  const Coverage::Witness witness = Coverage(types, reporter, at).find(rows, {type});
  return witness ? std::optional(witness->front()) : std::nullopt;
}

}  // namespace hfc::sema
