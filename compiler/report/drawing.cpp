#include "compiler/report/drawing.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "compiler/analysis/naming.h"
#include "compiler/analysis/verdicts/properties.h"
#include "compiler/ir/printer.h"
#include "compiler/report/plan_summary.h"
#include "compiler/report/strata.h"

namespace hfc {
namespace {

// What both formats show. Text is raw here; each format escapes it.
struct Picture {
  enum class Role : uint8_t { Plain, Boundary, Stores, Replays, Sound, Converges, Races };
  struct Box {
    NodeId id;
    Role role;
    std::vector<std::string> lines;
  };
  struct Arrow {
    NodeId from;
    NodeId to;
    std::string label;
    bool is_delta;
    bool is_deferred;
  };

  std::vector<std::vector<Box>> strata;
  std::vector<Arrow> arrows;
};

// By Role.
constexpr std::array kRoleNames = {"plain", "boundary",  "stores", "replays",
                                   "sound", "converges", "races"};
constexpr std::array kRoleFills = {"#ffffff", "#dbeafe", "#fef3c7", "#fecaca",
                                   "#bbf7d0", "#e9d5ff", "#fb923c"};
constexpr size_t kLabelWidth = 32;

void add_wrapped(std::vector<std::string>& lines, std::string_view text) {
  while (text.size() > kLabelWidth && text.rfind(' ', kLabelWidth) != std::string_view::npos) {
    const size_t space = text.rfind(' ', kLabelWidth);
    lines.emplace_back(text.substr(0, space));
    text.remove_prefix(space + 1);
  }
  lines.emplace_back(text);
}

Picture::Box make_box(const Program& program, NodeId id, const std::string& kept) {
  const Node& node = program.nodes[id];
  Picture::Box box{id, Picture::Role::Plain, {title_of(program, node)}};
  if (node.inputs.empty() || node.outputs.empty()) box.role = Picture::Role::Boundary;

  const SourceRange range = written_at(node);
  if (range.file) box.lines[0] += fmt::format("  (line {})", range.line);
  if (node.part) box.lines.push_back("part " + program.parts[node.part].name);
  if (!kept.empty()) {
    box.role = Picture::Role::Stores;
    add_wrapped(box.lines, "keeps " + kept);
  }
  if (!node.reason.empty()) {
    box.role = Picture::Role::Replays;
    add_wrapped(box.lines, "replays: " + node.reason);
  }
  return box;
}

Picture::Arrow make_arrow(const Program& program, NodeId to, size_t port) {
  const Node& reader = program.nodes[to];
  const Edge from = reader.inputs[port].from;
  const Output& edge = program[from];
  std::string label;
  const auto add = [&](std::string_view word) {
    label += std::string(label.empty() ? "" : " ") + std::string(word);
  };
  if (const std::string name = output_label(program, from); !name.empty()) add(name + " →");
  if (edge.delivery != Delivery::Items) add(delivery_name(edge.delivery));
  if (edge.time) add("at " + program.types.spell(edge.time));
  if (const std::string name = port_label(reader, port); !name.empty()) add(name);
  return {from.node, to, label, edge.delivery != Delivery::Items, defers(reader.op)};
}

// Verdicts belong to the program as written. The passes keep each operator's place in the source,
// and by that they are carried over to the picture.
class VerdictMarks {
 public:
  explicit VerdictMarks(const Program& written) {
    const Properties properties(written);
    for (const NodeId id : written.nodes.ids()) {
      if (!is_judged(written.nodes[id].op)) continue;
      const Verdict verdict = verdicts_[key(written.nodes[id])] = properties.verdict(id);
      if (verdict == Verdict::Inconsistent)
        causes_.insert(key(written.nodes[properties.cause(id)]));
    }
  }

  void mark(const Node& node, Picture::Box& box) const {
    if (is_judged(node.op) && verdicts_.contains(key(node))) {
      const Verdict verdict = verdicts_.at(key(node));
      box.lines.emplace_back(verdict_name(verdict));
      box.role = verdict == Verdict::Inconsistent ? Picture::Role::Races
                 : verdict == Verdict::Convergent ? Picture::Role::Converges
                                                  : Picture::Role::Sound;
    } else if (causes_.contains(key(node)) &&
               !info(node.written.value_or(node.op)).has(kInternal)) {
      box.lines.emplace_back("timing matters here");
      box.role = Picture::Role::Races;
    }
  }

 private:
  using Key = std::pair<SourceRange, SourceRange>;
  static Key key(const Node& node) { return {node.range, node.flow_use}; }

  std::map<Key, Verdict> verdicts_;
  std::set<Key> causes_;
};

Picture make_picture(const Program& program, const Program& written) {
  const VerdictMarks marks(written);
  const NodeMap<size_t> strata = number_strata(program, Graph(program));
  const NodeMap<OperatorSummary> summaries = summarize_plan(program);
  Picture picture;
  for (const NodeId id : program.nodes.ids()) {
    if (strata[id] >= picture.strata.size()) picture.strata.resize(strata[id] + 1);
    marks.mark(program.nodes[id],
               picture.strata[strata[id]].emplace_back(make_box(program, id, summaries[id].state)));
    const std::vector<Input>& inputs = program.nodes[id].inputs;
    for (size_t port = 0; port < inputs.size(); ++port) {
      if (inputs[port].from) picture.arrows.push_back(make_arrow(program, id, port));
    }
  }
  return picture;
}

std::string mermaid_label(const std::vector<std::string>& lines) {
  std::string label;
  for (const std::string& line : lines) {
    if (!label.empty()) label += "<br>";
    for (const char c : line) {
      const bool special = std::string_view("\"#&<>`|\n").find(c) != std::string_view::npos;
      label += special ? fmt::format("#{};", static_cast<int>(c)) : std::string(1, c);
    }
  }
  return '"' + label + '"';
}

}  // namespace

std::string dot_label(const std::vector<std::string>& lines) {
  std::string label;
  for (const std::string& line : lines) {
    if (!label.empty()) label += "\\n";
    for (const char c : line) {
      if (c == '"' || c == '\\') label += '\\';
      label += c == '&' ? "&amp;" : std::string(1, c == '\n' ? ' ' : c);
    }
  }
  return '"' + label + '"';
}

std::string draw_dot(const Program& program, const Program& written) {
  const Picture picture = make_picture(program, written);
  std::string text = fmt::format("digraph program {{\n{}", kDotStyle);
  for (size_t stratum = 0; stratum < picture.strata.size(); ++stratum) {
    text += fmt::format("  subgraph cluster_{0} {{\n    label=\"stratum {0}\";\n", stratum);
    for (const Picture::Box& box : picture.strata[stratum]) {
      text += fmt::format("    n{} [label={}, fillcolor=\"{}\"];\n", box.id.index,
                          dot_label(box.lines), kRoleFills.at(static_cast<size_t>(box.role)));
    }
    text += "  }\n";
  }
  for (const Picture::Arrow& arrow : picture.arrows) {
    text += fmt::format("  n{} -> n{} [label={}{}{}];\n", arrow.from.index, arrow.to.index,
                        dot_label({" " + arrow.label}),
                        arrow.is_delta ? ", color=\"#15803d\", penwidth=2" : "",
                        arrow.is_deferred ? ", style=dashed" : "");
  }
  return text + "}\n";
}

std::string draw_mermaid(const Program& program, const Program& written) {
  const Picture picture = make_picture(program, written);
  std::string text = "flowchart TD\n";
  for (size_t stratum = 0; stratum < picture.strata.size(); ++stratum) {
    text += fmt::format("  subgraph s{0} [\"stratum {0}\"]\n", stratum);
    for (const Picture::Box& box : picture.strata[stratum]) {
      text += fmt::format("    n{}({}):::{}\n", box.id.index, mermaid_label(box.lines),
                          kRoleNames.at(static_cast<size_t>(box.role)));
    }
    text += "  end\n";
  }
  for (const Picture::Arrow& arrow : picture.arrows) {
    const char* line = arrow.is_deferred ? "-.->" : arrow.is_delta ? "==>" : "-->";
    const std::string label = arrow.label.empty() ? "" : "|" + mermaid_label({arrow.label}) + "|";
    text += fmt::format("  n{} {}{} n{}\n", arrow.from.index, line, label, arrow.to.index);
  }
  for (size_t role = 0; role < kRoleNames.size(); ++role) {
    text += fmt::format("  classDef {} fill:{},stroke:#555,color:#000\n", kRoleNames[role],
                        kRoleFills[role]);
  }
  return text;
}

}  // namespace hfc
