// Completion of operators, flows, streams, ports and columns. The line being typed seldom parses,
// so its text says what is wanted, and the items around it say what there is.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "compiler/lsp/document.h"
#include "compiler/sema/modules.h"
#include "compiler/sema/schemas.h"

namespace hfc::lsp {
namespace {

using Kind = Completion::Kind;

bool is_word_byte(char c) {
  return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0 || (c & 0x80) != 0;
}

// Takes the word off the end of `text`.
std::string take_last_word(std::string& text) {
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_word_byte).base();
  std::string word(start, text.end());
  text.erase(start, text.end());
  return word;
}

class Completer {
 public:
  Completer(const sema::Module& main, sema::Reporter& reporter, SourceRange place)
      : main_(main), reporter_(reporter) {
    // The cursor is in the last flow that starts before it, unless a pipeline has come since.
    for (const ast::Flow& flow : main.file.flows) {
      if (flow.name.range < place) flow_ = &flow;
    }
    for (const ast::Pipeline& pipeline : main.file.pipelines) {
      const SourceRange start = pipeline.stages.front().range;
      if (flow_ != nullptr && flow_->name.range < start && start < place) flow_ = nullptr;
    }
  }

  std::vector<Completion> stages() const {
    std::vector<Completion> all;
    for (const OpInfo& entry : all_operators()) {
      if (entry.has(kInternal)) continue;
      all.push_back(
          {Kind::Operator, std::string(entry.name), usage_of(entry), std::string(entry.summary)});
    }
    std::vector<std::string> flows;
    sema::add_visible_names(main_, &sema::Module::flows, flows);
    for (std::string& name : flows) all.push_back({Kind::Flow, std::move(name), "flow"});
    for (const ast::Pipeline* pipeline : named_pipelines())
      all.push_back({Kind::Stream, pipeline->name.text, "pipeline"});
    for (const ast::Stream& input : main_.file.inputs)
      all.push_back({Kind::Stream, input.name.text, "input"});
    for (const ast::Table& table : main_.file.tables)
      all.push_back({Kind::Stream, table.name.text, "table"});
    for (const ast::Stream& output : main_.file.outputs)
      all.push_back({Kind::Stream, output.name.text, "output"});
    if (flow_ == nullptr) return all;
    for (const auto* ports : {&flow_->inputs, &flow_->outputs}) {
      for (const ast::Slot& port : *ports) all.push_back({Kind::Stream, port.name.text, "port"});
    }
    return all;
  }

  // Of the pipeline, operator or flow called `owner`; if that is empty, of every named pipeline.
  std::vector<Completion> ports(const std::string& owner, bool inputs) const {
    std::vector<Completion> all;
    for (const ast::Pipeline* pipeline : named_pipelines()) {
      if (!owner.empty() && pipeline->name.text != owner) continue;
      const ast::Stage& stage = inputs ? pipeline->stages.front() : pipeline->stages.back();
      add_ports(stage.path.last(), inputs, pipeline->name.text, all);
    }
    if (all.empty()) add_ports({owner}, inputs, owner, all);
    return all;
  }

 private:
  std::vector<const ast::Pipeline*> named_pipelines() const {
    std::vector<const ast::Pipeline*> all;
    const auto add = [&](const std::vector<ast::Pipeline>& pipelines) {
      for (const ast::Pipeline& pipeline : pipelines) {
        if (!pipeline.name.empty()) all.push_back(&pipeline);
      }
    };
    if (flow_ != nullptr) add(flow_->pipelines);
    add(main_.file.pipelines);
    return all;
  }

  void add_ports(const ast::Name& called, bool inputs, const std::string& owner,
                 std::vector<Completion>& all) const {
    const auto add = [&](std::string_view port, std::string_view type) {
      if (!port.empty())
        all.push_back({Kind::Port, std::string(port), "port of " + owner, std::string(type)});
    };
    if (const auto flow = sema::look_up(main_, &sema::Module::flows, called, reporter_)) {
      for (const ast::Slot& port : inputs ? flow->inputs : flow->outputs) add(port.name.text, "");
      return;
    }
    const std::optional<Op> op = find_operator(called.text);
    if (op == Op::Demux && !inputs) {
      for (const ast::TypeDecl& decl : main_.file.types) {
        for (const ast::Variant& variant : decl.variants) add(variant.name.text, decl.name.text);
      }
    } else if (op == Op::Partition && !inputs) {
      add("0", "T");
      add("1", "T");
    } else if (op) {
      for (const PortInfo& port : inputs ? info(*op).inputs : info(*op).outputs)
        add(port.name, port.type);
    }
  }

  const sema::Module& main_;
  sema::Reporter& reporter_;
  const ast::Flow* flow_ = nullptr;
};

}  // namespace

// The checker lists what there is wherever a name is unknown, so it is given one that must be. If
// the item is still being typed, the rest of its line is replaced by what ends it.
std::vector<Completion> complete_column(const SourceFile& source, size_t offset,
                                        const std::string& stdlib_dir) {
  std::string before = source.text.substr(0, offset);
  take_last_word(before);
  const auto line = static_cast<uint32_t>(std::ranges::count(before, '\n') + 1);
  const std::string_view rest = std::string_view(source.text).substr(offset);
  std::string closers;
  for (const char c : std::string_view(before).substr(before.rfind(';') + 1)) {
    if (c == '(' || c == '[') closers.insert(0, c == '(' ? ")" : "]");
    if (c == ')' || c == ']') closers.erase(0, 1);
  }
  const std::string later_lines(rest.substr(std::min(rest.find('\n'), rest.size())));
  before += "_being_typed";
  sema::Schemas schemas;
  for (const std::string& after :
       {std::string(rest), closers + later_lines, closers + ";" + later_lines}) {
    SourceIndex index;
    Diagnostics ignored;
    build_program({source.path, before + after}, {stdlib_dir, &index, &schemas}, ignored);
    std::vector<Completion> all;
    for (const ColumnName& column : index.candidates) {
      if (column.range.line == line &&
          std::ranges::count(all, column.name, &Completion::label) == 0)
        all.push_back({Kind::Column, column.name, column.type});
    }
    if (!all.empty()) return all;
  }
  return {};
}

std::vector<Completion> Document::completions(SourceRange place) const {
  auto [before, after] = lines_.around(place);
  if (before.find("//") == std::string::npos) {
    const SourceFile& source = program_.sources[kFile];
    size_t start = 0;
    for (uint32_t line = 1; line < place.line; ++line) start = source.text.find('\n', start) + 1;
    std::vector<Completion> columns =
        complete_column(source, std::min(start + before.size(), source.text.size()), stdlib_dir_);
    if (!columns.empty()) return columns;
  }
  take_last_word(before);
  const auto count = [&text = before](char c) { return std::ranges::count(text, c); };
  const bool in_expression = count('(') > count(')') || before.ends_with('.');
  if (in_expression || before.find("//") != std::string::npos || before.ends_with("#[")) return {};

  Sources sources;
  Diagnostics ignored;
  sema::Reporter reporter(ignored, nullptr);
  try {
    const auto modules =
        sema::load_modules(program_.sources[kFile], stdlib_dir_, sources, ignored, reporter);
    const Completer completer(modules.front(), reporter, place);
    if (!before.ends_with('[')) return completer.stages();
    before.pop_back();
    if (before.ends_with("()")) before.resize(before.size() - 2);
    if (const std::string owner = take_last_word(before); !owner.empty())
      return completer.ports(owner, false);
    const size_t close = after.find(']');
    const std::string rest = close == std::string::npos ? "" : after.substr(close + 1);
    return completer.ports({rest.begin(), std::ranges::find_if_not(rest, is_word_byte)}, true);
  } catch (const sema::Abandoned&) {
    return {};
  }
}

}  // namespace hfc::lsp
