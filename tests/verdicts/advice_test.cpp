// Reads help lines as a user does, makes the edit in the program's text, and checks that it
// delivers. HF_PROGRAMS and HF_SEED choose the random programs.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "compiler/analysis/checks/check.h"
#include "compiler/analysis/checks/edit_wording.h"
#include "compiler/analysis/naming.h"
#include "compiler/analysis/verdicts/properties.h"
#include "compiler/interp/interp.h"
#include "compiler/interp/script.h"
#include "compiler/passes/exact_sums.h"
#include "compiler/sema/sema.h"
#include "compiler/simulate/invent.h"
#include "tests/verdicts/racy_programs.h"
#include "tests/verdicts/setting.h"

namespace hfc {
namespace {

using Pieces = llvm::SmallVector<llvm::StringRef>;

Pieces pieces_of(llvm::StringRef text, llvm::StringRef separator) {
  Pieces pieces;
  text.split(pieces, separator);
  return pieces;
}

// A program with each `->` and each statement at the start of a line, so that a line has one stage.
class Draft {
 public:
  explicit Draft(llvm::StringRef source) {
    const std::string by_stage = llvm::join(pieces_of(source, " -> "), "\n-> ");
    const std::string by_statement = llvm::join(pieces_of(by_stage, "; "), ";\n");
    for (const llvm::StringRef line : pieces_of(by_statement, "\n")) lines_.push_back(line.str());
  }

  std::string text() const { return llvm::join(lines_, "\n"); }

  Program check(Diagnostics& diagnostics) const {
    Program program = build_program({"advised.hf", text()}, {HF_SOURCE_DIR "/stdlib"}, diagnostics);
    if (!diagnostics.has_errors()) check_graph(program, diagnostics);
    return program;
  }

  // Makes the edit that a step of a help line describes, if it is one that needs no judgement.
  // Its places are those of `original`.
  bool apply(llvm::StringRef step, const Draft& original) {
    Pieces found;
    const auto says = [&](const char* pattern) { return llvm::Regex(pattern).match(step, &found); };
    if (says("^write ([a-z_]+)(::<[^>]*>) at line ([0-9]+)")) {
      replace(line(found[3]), found[1].str() + "(::<[^>]*>)?\\(",
              (found[1] + found[2] + "(").str());
    } else if (says("^replace ([a-z_]+)\\(\\) at line ([0-9]+) by ([a-z_]+)")) {
      replace(line(found[2]), found[1], found[3]);
    } else if (says("^remove ([a-z_]+)\\(\\) at line ([0-9]+)")) {
      replace(line(found[2]), found[1], "identity");
    } else if (says("^add unique::<'static>\\(\\) after input `([^`]+)`")) {
      for (const uint32_t at : original.links_from(found[1])) insert(at, "unique::<'static>()");
    } else if (says("^add (.+\\(\\)) ((before|between) [^,]+)")) {
      insert(original.link_called(found[2].split(" (then").first), found[1]);
    } else if (says("^declare input `([^`]+)` #\\[ordered\\]")) {
      for (std::string& each : lines_)
        replace(each, "input " + found[1].str() + ":", "#[ordered] \\0");
    } else if (says("^say (#\\[assume\\(commutative\\)\\]) before ([a-z_]+)\\(\\) at line "
                    "([0-9]+)")) {
      replace(line(found[3]), found[2], found[1].str() + " \\0");
    } else if (says("^read `([^`]+)` with source_batch")) {
      const std::string name = found[1].str();
      for (std::string& each : lines_)
        replace(each, fmt::format("source_stream\\({0}\\)|^ *{0}$", name),
                "source_batch(" + name + ")");
    } else {
      return false;
    }
    return true;
  }

 private:
  std::string& line(llvm::StringRef number) { return lines_.at(std::stoul(number.str()) - 1); }

  static void replace(std::string& line, llvm::StringRef pattern, llvm::StringRef by) {
    line = llvm::Regex(pattern).sub(by, line);
  }

  // Just before the stage that the arrow on this line leads to.
  void insert(uint32_t at, llvm::StringRef steps) { lines_.at(at - 2) += " -> " + steps.str(); }

  // With a marker on each arrow, the line of a node's feeder is that of the arrow into the node.
  Program marked() const {
    Draft copy = *this;
    for (std::string& each : copy.lines_) {
      if (each.starts_with("-> ") && !each.ends_with("{")) each = "-> tee() " + each;
    }
    Diagnostics ignored;
    return build_program({"marked.hf", copy.text()}, {HF_SOURCE_DIR "/stdlib"}, ignored);
  }

  uint32_t link_called(llvm::StringRef words) const {
    const Program program = marked();
    const auto is_marker = [&](const Node& node) { return node.op == Op::Tee; };
    for (const Node& node : program.nodes) {
      for (uint32_t port = 0; port < node.inputs.size() && !is_marker(node); ++port) {
        if (!node.inputs[port].from) continue;
        const Node& marker = program.nodes[node.inputs[port].from.node];
        const Node* feeder = &marker;
        while (is_marker(*feeder)) feeder = &program.nodes[feeder->inputs[0].from.node];
        if (words == "before " + port_label(node, port) + where(program, node) ||
            words == "between " + where(program, *feeder) + " and " + where(program, node))
          return marker.range.line;
      }
    }
    throw std::runtime_error("there is no place " + words.str() + " in\n" + text());
  }

  std::vector<uint32_t> links_from(llvm::StringRef input) const {
    const Program program = marked();
    std::vector<uint32_t> found;
    for (const Node& node : program.nodes) {
      if (node.op != Op::Tee) continue;
      const Node& feeder = program.nodes[node.inputs[0].from.node];
      if (feeder.op == Op::SourceStream && program.inputs[feeder.stream].name == input)
        found.push_back(node.range.line);
    }
    return found;
  }

  std::vector<std::string> lines_;
};

// What each output gets if all input comes at once, and that ends the run. Each item comes once.
std::optional<interp::Tick> answer_in_one_tick(Program program, uint64_t seed) {
  make_sums_exact(program);
  simulation::Dice dice(seed);
  interp::Script script = {.ticks = {{}}};
  for (const InputStream& input : program.inputs) {
    interp::Items& items = script.ticks[0].emplace_back();
    for (size_t i = 0; i < 6 && program.types.spell(input.type) == "(i64, i64)"; ++i) {
      const interp::Value item = interp::Value::pair(interp::Value::integer(dice.below(3)),
                                                     interp::Value::integer(dice.below(4)));
      if (std::ranges::count(items, item) == 0) items.push_back(item);
    }
  }
  script.max_ticks = 2;
  interp::Trace trace = interp::run_script(program, interpret(program, 3000), script);
  if (trace.error || trace.ticks.size() != 1) return std::nullopt;
  for (interp::Items& items : trace.ticks[0]) items = interp::sorted(items);
  return trace.ticks[0];
}

class AdviceTaker {
 public:
  void take_all(const std::string& source, uint64_t seed) {
    const Draft draft(source);
    Diagnostics before;
    const Program program = draft.check(before);
    for (const Diagnostic& diagnostic : before.all()) {
      for (llvm::StringRef option : pieces_of(diagnostic.fix, "; or ")) {
        option = option.split("; or, ").first;
        Draft edited = draft;
        const auto applies = [&](llvm::StringRef step) { return edited.apply(step, draft); };
        if (!llvm::all_of(pieces_of(option, ", and "), applies)) continue;
        SCOPED_TRACE(fmt::format("{}\n\n{}\n\n{}", draft.text(), option.str(), edited.text()));
        check_edit(program, before, diagnostic, option, edited, seed);
      }
    }
  }

  size_t taken = 0;
  size_t promises = 0;
  size_t answers_compared = 0;

 private:
  void check_edit(const Program& original, const Diagnostics& before, const Diagnostic& advised,
                  llvm::StringRef option, const Draft& edited, uint64_t seed) {
    ++taken;
    Diagnostics after;
    const Program program = edited.check(after);
    const auto count = [&](const Diagnostics& all, std::string_view kind) {
      return llvm::count_if(all.all(),
                            [&](const Diagnostic& each) { return each.kind.name == kind; });
    };
    for (const Diagnostic& each : after.all()) {
      if (each.kind.severity != Severity::Error) continue;
      ASSERT_LE(count(after, each.kind.name), count(before, each.kind.name)) << each.message;
    }
    Pieces promised;
    if (llvm::Regex("\\(then it is ([a-z]+)\\)").match(option, &promised)) {
      check_verdict(program, advised, promised[1]);
    } else if (advised.kind.name != "inconsistent" && advised.kind.name != "verdict_too_weak") {
      EXPECT_LT(count(after, advised.kind.name), count(before, advised.kind.name));
    }
    // The others change what is computed, and say so.
    if (option.contains("sort()") || option.contains("_multiset")) return;
    const std::optional<interp::Tick> expected = answer_in_one_tick(original, seed);
    const std::optional<interp::Tick> actual = answer_in_one_tick(program, seed);
    if (!expected || !actual) return;
    ++answers_compared;
    EXPECT_TRUE(*expected == *actual);
  }

  // Of the first output that the message names.
  void check_verdict(const Program& program, const Diagnostic& advised, llvm::StringRef verdict) {
    const llvm::StringRef name =
        llvm::StringRef(advised.message).split('`').second.split('`').first;
    const Properties properties(program, Excuses::Accepted);
    for (const NodeId id : program.nodes.ids()) {
      const Node& node = program.nodes[id];
      if (node.op != Op::DestSink || program.outputs[node.stream].name != name) continue;
      ++promises;
      EXPECT_EQ(verdict_name(properties.verdict(id)), verdict.str());
    }
  }
};

TEST(Advice, WorksOnTheDiagnosticsTests) {
  AdviceTaker taker;
  for (const auto& entry :
       std::filesystem::directory_iterator(HF_SOURCE_DIR "/tests/diagnostics")) {
    std::ostringstream said;
    said << std::ifstream(std::filesystem::path(entry.path()).replace_extension(".stderr")).rdbuf();
    if (entry.path().extension() != ".hf" || !llvm::Regex("help: .* at line").match(said.str()))
      continue;
    std::ostringstream text;
    text << std::ifstream(entry.path()).rdbuf();
    taker.take_all(text.str(), 1);
  }
  EXPECT_GE(taker.taken, 12);
}

TEST(Advice, WorksOnRandomPrograms) {
  AdviceTaker taker;
  const uint64_t first = setting("HF_SEED", 0);
  const uint64_t count = setting("HF_PROGRAMS", 200);
  for (uint64_t seed = first; seed < first + count; ++seed)
    taker.take_all(racy_program(seed), seed);
  fmt::print("{} help lines applied, {} promised a verdict, {} answers compared\n", taker.taken,
             taker.promises, taker.answers_compared);
  EXPECT_GT(taker.promises, count / 5);
  EXPECT_GT(taker.answers_compared, count / 5);
}

}  // namespace
}  // namespace hfc
