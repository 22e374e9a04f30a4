// The IR's printer, parser and verifier, on text written by hand.
#include <gtest/gtest.h>

#include <random>
#include <string>

#include "compiler/ir/parser.h"
#include "compiler/ir/printer.h"
#include "compiler/ir/verifier.h"

namespace hfc {
namespace {

// Has every kind of declaration, expression and pattern.
constexpr std::string_view kEveryForm = R"ir(struct Row { key: i64, `né`: String }
enum `Max` { A: (), B: Row }

input @rows: Row ordered at_least_once
output @totals: (i64, i64) require consistent allow_inconsistent
part workers[4]
param $limit = &0

fn &0() -> i64 = -3;
fn &twice(x: f64) -> f64 pure extern "a \"b\".h";
fn &twice#2(x: i64) -> i64 = mul(x, 2);
fn &3(row @ (`if`, _): Row) -> (i64, i64) = {
  let x = &twice#2($limit);
  let x#2 = [1.0, -inf, nan, 1e+300, &twice(0.5)];
  set x add= len(map(x#2, |y: f64| (y,)): Vec<(f64,)>);
  for (c: char in chars("\n\x01é"): Vec<char>) if (eq(c, 97: char)) continue else break;
  while (false) set row.key = ((1, 18446744073709551615: u64), `Max`::A(())).0.0;
  match (`Max`::B(Row{key = x, `né` = row.`né`})) {
    `Max`::B((or(1, range(3, 5)), "a")) if true => (return (0, 0)): (i64, i64),
    _ => match (None: Option<i64>) {
      Some(n) if lt(n, 0) => (n, `if`),
      None => (1, unwrap(Some(2)): i64),
      _ => (x, x)
    }
  }
};
fn &4(v: i64) -> i64 = v;
fn &5(_: i64, best: Vec<i64>) -> i64 = len(best);

%0 = source_stream @rows : Row
%1 = map(&3) %0          : (i64, i64)  in pairs  on workers  assume monotone  allow unused
%2 = aggregate_keyed<'static>({count(): i64, top(&4, &0): Vec<i64> => &5 on_empty}) %1 : (i64, i64)
%3 = unzip %2            : i64, i64  because "a reason"
     null %3[1]
     dest_sink @totals %2
)ir";

// The first complaint of the parser or the verifier, or else the text printed again.
std::string reprint(std::string_view text) {
  Diagnostics diagnostics;
  const Program program = parse_ir({"test.ir", std::string(text)}, diagnostics);
  if (!diagnostics.has_errors()) verify(program, diagnostics);
  if (!diagnostics.has_errors()) return print_ir(program);
  const Diagnostic& first = diagnostics.all().front();
  return std::string(first.kind.name) + " " + std::to_string(first.range.line) + ": " +
         first.message;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  return std::string(text).replace(text.find(from), from.size(), to);
}

TEST(IrText, EveryFormPrintsAsItWasRead) {
  EXPECT_EQ(reprint(kEveryForm), replaced(kEveryForm, " if true", ""));
}

TEST(IrText, FaultsAreNamedWithTheirLine) {
  struct Edit {
    std::string_view from, to, complaint;
  };
  const std::initializer_list<Edit> edits = {
      {"map(&3)", "map(&9)", "ir_syntax 31: there is no function 9"},
      {"map(&3) %0", "map(&3) %7", "ir_syntax 31: there is no node 7"},
      {"%3 = unzip", "%2 = unzip", "ir_syntax 33: the node 2 is defined twice"},
      {"unzip", "unzap", "ir_syntax 33: expected an operator or a declaration, found 'unzap'"},
      {"\"a reason\"", "\"a reason", "ir_syntax 33: this quote is never closed"},
      {"a reason", "\xff", "ir_syntax 33: the text is not valid UTF-8"},
      {"row.key", "row.kex", "ir_syntax 17: Row has no member kex"},
      {"None: Option<i64>", "None", "ir_syntax 20: expected ':' and a type, found ')'"},
      {"Some(n)", "(n, m)", "ir_syntax 21: this pattern does not fit Option<i64>"},
      {"mul(x, 2)", "mul(x, 2.0)", "invalid_ir 11: mul does not take (i64, f64) to i64"},
      {"(x, x)", "(x, n)", "invalid_ir 23: a local is used outside its scope"},
      {"= -3", "= true", "invalid_ir 9: an expression of type bool stands where i64 is needed"},
      {"= -3", "= $limit", "invalid_ir 9: a constant reads a later one"},
      {"= -3", "= break: i64", "invalid_ir 9: break or continue outside a loop"},
      {"%3[1]", "%3[2]", "invalid_ir 34: an input reads an output that does not exist"},
      {"%3[1]", "_", "invalid_ir 34: a required input is open"},
      {"unzip %2", "unzip %2, %2", "invalid_ir 33: wrong number of inputs"},
      {"unzip %2", "unzip %0",
       "invalid_ir 33: the input of unzip is Row, which does not fit (A, B)"},
      {"map(&3)", "map(&4)", "invalid_ir 31: an argument of map does not fit |T| U"},
      {"map(&3)", "map", "invalid_ir 31: wrong number of arguments"},
      {"count(): i64, ", "", "invalid_ir 32: the formula must take each aggregate"},
      {"<'static>", "<'live>", "invalid_ir 32: this needs a program whose deliveries are chosen"},
      {"dest_sink @totals", "null", "invalid_ir 5: an output needs exactly one dest_sink"},
  };
  for (const Edit& edit : edits) {
    EXPECT_EQ(reprint(replaced(kEveryForm, edit.from, edit.to)), edit.complaint);
  }
}

TEST(IrText, DeepNestingIsRefused) {
  const std::string deep(100'000, '(');
  for (const std::string start : {"input @x: ", "fn &0(", "fn &0() -> () = "}) {
    EXPECT_EQ(reprint(start + deep + ";"), "ir_syntax 1: nested more than 2048 levels deep");
  }
}

TEST(IrText, DamagedTextIsRefusedOrReadBack) {
  std::mt19937 random(1);
  size_t accepted = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text(kEveryForm);
    const std::string piece = text.substr(random() % text.size(), random() % 6);
    text.replace(random() % text.size(), random() % 6, piece);
    const std::string result = reprint(text);
    if (result.starts_with("ir_syntax") || result.starts_with("invalid_ir")) continue;
    ++accepted;
    ASSERT_EQ(reprint(result), result) << text;
  }
  EXPECT_GT(accepted, 10U);
}

}  // namespace
}  // namespace hfc
