#include "compiler/syntax/sql_hints.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/syntax/diagnostic_kinds.h"

namespace hfc {
namespace {

struct SqlHint {
  std::string_view words;  // One or two tokens, in lower case.
  std::string_view fix;
};

constexpr std::string_view kOrderOfClauses =
    "a query starts with its source: `from t where a > 1 select total = sum(b) by c`";

// Longer ones come before those that they start with.
constexpr SqlHint kSqlHints[] = {
    {"group by", "put `by` after the columns: `select total = sum(x) by key`"},
    {"order by", "write `sort by`"},
    {"having", "write `where`, after the `select`"},
    {"and", "write `&&`"},
    {"or", "write `||`"},
    {"not in", "write `![a, b].contains(x)`, or an `anti join`"},
    {"not exists", "write `anti join other on ...`"},
    {"not", "write `!`"},
    {"is not", "write `.is_some()`"},
    {"is", "write `.is_none()`"},
    {"in", "write `[a, b].contains(x)`, or a `semi join`"},
    {"exists", "write `semi join other on ...`"},
    {"between", "write `low <= x && x <= high`"},
    {"like", "write `.like(\"%text%\")`"},
    {"case", "write `if condition { a } else { b }`"},
    {"< >", "write `!=`"},
    {"* )", "write `count()`"},
    {"( distinct", "write `count_distinct(x)`"},
    {"select *", "leave the `select` out to get every column"},
    {"( from", "queries do not nest: name the inner one, as in `inner = from ...;`"},
    {"( select", "queries do not nest: name the inner one, as in `inner = from ...;`"},
    {"inner join", "write `join`"},
    {"cross join", "write `join`, with no `on`"},
    {"right join", "swap the two sources, and write `left join`"},
    {"outer join", "write `left join` or `full join`"},
    {"using", "write `on a.key == b.key`"},
    {"union", "name both queries, and send them into a `union()`"},
    {"offset", "there is no offset; raise the `limit`"},
};

// clang-format off
constexpr SqlHint kSqlFunctions[] = {
    {"count", "count()"}, {"sum", "sum(x)"}, {"min", "min(x)"}, {"max", "max(x)"}, {"avg", "mean(x)"},
    {"var_pop", "variance(x)"}, {"var_samp", "sample_variance(x)"}, {"stddev_pop", "stddev(x)"},
    {"stddev_samp", "sample_stddev(x)"}, {"array_agg", "collect(x)"},
    {"string_agg", "collect(x).join(\", \")"}, {"coalesce", "x.unwrap_or(y)"},
    {"ifnull", "x.unwrap_or(y)"}, {"round", "x.round(2)"}, {"abs", "x.abs()"}, {"sqrt", "x.sqrt()"},
    {"floor", "x.floor()"}, {"ceil", "x.ceil()"}, {"cast", "x as f64"}, {"upper", "x.to_uppercase()"},
    {"lower", "x.to_lowercase()"}, {"length", "x.chars().len()"}, {"trim", "x.trim()"},
    {"substr", "x[0..2]"}, {"substring", "x[0..2]"}, {"concat", "a + b"}, {"year", "x.year()"},
    {"month", "x.month()"}, {"day", "x.day()"}, {"date_trunc", "bar(time, 1h)"},
};
// clang-format on

constexpr std::string_view kQueryKeywords =
    " from as where let join left full semi anti asof on select distinct by sort asc desc limit ";

std::string lower_case(const ast::Name& word) { return llvm::StringRef(word.text).lower(); }

SyntaxError sql_error(const ast::Name& word, std::string_view shown, std::string_view fix) {
  return {diag::kSyntax, word.range, fmt::format("`{}` is SQL's way to write this", shown),
          std::string(fix)};
}

// For the words from `words.front()` on.
std::optional<SyntaxError> hint_at(std::span<const ast::Name> words) {
  const ast::Name& first = words[0];
  const std::string one = lower_case(first);
  const std::string two = one + " " + lower_case(words[1]);
  for (const SqlHint& hint : kSqlHints) {
    if (hint.words == one) return sql_error(first, first.text, hint.fix);
    if (hint.words != two) continue;
    const bool spaced = llvm::isAlpha(one.back());
    return sql_error(first, first.text + (spaced ? " " : "") + words[1].text, hint.fix);
  }
  if (one.starts_with('\'')) {
    return SyntaxError{diag::kSyntax, first.range, "single quotes hold one character",
                       "text has double quotes: \"text\""};
  }
  if (one != first.text && kQueryKeywords.find(" " + one + " ") != std::string_view::npos)
    return sql_error(first, first.text, fmt::format("keywords are in lower case: `{}`", one));
  return std::nullopt;
}

}  // namespace

std::string_view spelling_of_sql_function(std::string_view name) {
  const std::string lower = llvm::StringRef(name).lower();
  const auto* const found = std::ranges::find(kSqlFunctions, lower, &SqlHint::words);
  return found != std::end(kSqlFunctions) ? found->fix : "";
}

std::optional<SyntaxError> explain_sql(std::span<const ast::Name> words) {
  // A query starts an item, or follows its `=` or an opening bracket.
  const size_t stuck = words.size() - 2;
  size_t start = 0;
  const auto starts_query = [&](size_t i) {
    const std::string word = lower_case(words[i]);
    return (word == "from" || word == "select") &&
           (i == 0 || words[i - 1].text == "=" || (i == 1 && words[0].text == "("));
  };
  while (start <= stuck && words[start].text != "fn" && !starts_query(start)) ++start;
  if (start > stuck || words[start].text == "fn") return std::nullopt;

  const ast::Name& first = words[start];
  if (lower_case(first) == "select") {
    return SyntaxError{diag::kSyntax, first.range,
                       fmt::format("a query does not start with `{}`", first.text),
                       std::string(kOrderOfClauses)};
  }
  if (first.text != "from") return hint_at(words.subspan(start));
  // SQL's words are names here, so the parser may have got a little past them.
  constexpr size_t kLookBack = 2;
  for (size_t back = 0; back <= kLookBack && stuck > start + back; ++back) {
    if (auto error = hint_at(words.subspan(stuck - back))) return error;
  }
  if (stuck < start + 2) return std::nullopt;
  const std::string& before = words[stuck - 2].text;
  if (before != "from" && before != "join") return std::nullopt;
  if (words[stuck].text == ",") return sql_error(words[stuck], ",", "write `join other on ...`");
  if (words[stuck].empty() || !llvm::isAlpha(words[stuck].text.front()) ||
      kQueryKeywords.find(" " + lower_case(words[stuck + 1]) + " ") == std::string_view::npos) {
    return std::nullopt;
  }
  return sql_error(words[stuck], words[stuck].text,
                   fmt::format("to give a source a name, write `as {}`", words[stuck].text));
}

}  // namespace hfc
