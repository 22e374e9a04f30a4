// Reads a program's declarations and nodes; expr_parser.cpp reads its functions.
#include "compiler/ir/parser.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "compiler/ir/diagnostic_kinds.h"
#include "compiler/ir/text/expr_parser.h"
#include "compiler/ir/text/reader.h"
#include "compiler/ir/text/spelling.h"

namespace hfc {
namespace ir_text {
namespace {

// Nodes and functions may be used before they are defined; all else is declared first.
class ProgramParser {
 public:
  explicit ProgramParser(Program& program) : program_(program), in_(program) {}

  void parse() {
    for (size_t at = 0; in_.peek(at).kind != Token::End; ++at) {
      if (!in_.at("fn", at) || !in_.at("&", at + 1)) continue;
      const Token& label = in_.peek(at + 2);
      functions_.define(label, program_.functions.size());
      program_.functions.add({label.is_name() ? label.text : "", label.range});
    }
    while (in_.peek().kind != Token::End) item();
    for (FunctionParser& function : function_parsers_) function.parse_body();
    for (const Use& use : uses_) {
      program_.nodes[use.reader].inputs[use.port].from.node = NodeId(nodes_.find(*use.label));
    }
  }

 private:
  struct Use {
    NodeId reader;
    size_t port;
    const Token* label;
  };

  void item() {
    if (in_.at("struct") || in_.at("enum")) return named_type();
    if (in_.accept("input")) return input();
    if (in_.accept("output")) return output();
    if (in_.accept("part")) return part();
    if (in_.at("const") || in_.at("param")) return global();
    if (in_.accept("fn")) {
      function_parsers_.emplace_back(in_, program_, function(), functions_, globals_)
          .parse_signature();
    } else if (in_.accept("delivered")) {
      program_.delivered = true;
    } else if (in_.accept("skips_errors")) {
      program_.skips_errors = true;
    } else {
      node();
    }
  }

  FunctionId function() {
    in_.expect("&");
    return FunctionId(functions_.find(in_.label()));
  }

  const Token& stream_name() {
    in_.expect("@");
    return in_.name();
  }

  TypeId annotation() {
    in_.expect(":");
    return in_.type();
  }

  void named_type() {
    Type type{in_.take().raw == "struct" ? TypeKind::Struct : TypeKind::Enum};
    const Token& name = in_.name();
    type.name = name.text;
    in_.expect("{");
    in_.list("}", [&] {
      type.labels.push_back(in_.name().text);
      type.parts.push_back(annotation());
    });
    if (in_.accept("json")) {
      in_.expect("(");
      in_.list(")", [&] { type.json.push_back(in_.string()); });
      if (type.json.size() != type.parts.size() + 1 ||
          std::count(type.json.begin() + 1, type.json.end(), "") != 0)
        throw SyntaxError{name.range, "`json` takes a tag, and a text for each member"};
    }
    in_.declare_type(name, type);
  }

  void input() {
    const Token& name = stream_name();
    inputs_.define(name, program_.inputs.size());
    program_.inputs.push_back(
        {name.text, annotation(), name.range, in_.accept("ordered"), in_.accept("at_least_once")});
    InputStream& stream = program_.inputs.back();
    stream.is_network = in_.accept("network");
    stream.no_history = in_.accept("no_history");
    if (in_.accept("table")) stream.table = TableKind::Grows;
    if (in_.accept("changing_table")) stream.table = TableKind::Changes;
    if (in_.accept("key")) {
      in_.expect("(");
      in_.list(")", [&] { stream.key.push_back(in_.number()); });
    }
    stream.lines = in_.accept("lines");
    if (stream.lines || in_.accept("path")) stream.path = in_.string();
  }

  void output() {
    const Token& name = stream_name();
    outputs_.define(name, program_.outputs.size());
    OutputStream stream{name.text, annotation(), name.range};
    if (in_.accept("require")) stream.required = static_cast<Verdict>(in_.choice(kVerdictNames));
    if (in_.accept("emit")) stream.emit = static_cast<Emit>(in_.choice(kEmitNames));
    stream.lines = in_.accept("lines");
    if (stream.lines) stream.path = in_.string();
    stream.allow_inconsistent = in_.accept("allow_inconsistent");
    program_.outputs.push_back(std::move(stream));
  }

  void part() {
    const Token& name = in_.name();
    parts_.define(name, program_.parts.size());
    in_.expect("[");
    program_.parts.add({name.text, in_.number(), name.range});
    in_.expect("]");
  }

  void global() {
    const bool is_param = in_.take().raw == "param";
    in_.expect("$");
    const Token& name = in_.name();
    globals_.define(name, program_.globals.size());
    in_.expect("=");
    program_.globals.push_back({name.text, function(), is_param});
  }

  void node() {
    if (in_.accept("%")) {
      nodes_.define(in_.label(), program_.nodes.size());
      in_.expect("=");
    }
    const std::optional<Op> op = find_operator(in_.peek().raw);
    if (!op) in_.fail("an operator or a declaration");
    Node node{*op, in_.take().range};
    if (in_.accept("<")) in_.list(">", [&] { node.inputs.push_back(lifetime()); });
    if (op == Op::Equijoin) node.join = join_shape();
    if (in_.accept("(")) in_.list(")", [&] { argument(node); });
    if (reads_input(*op)) node.stream = inputs_.find(stream_name());
    if (op == Op::DestSink) node.stream = outputs_.find(stream_name());
    edges(node);
    for (bool more = in_.accept(":"); more; more = in_.accept(",")) {
      node.outputs.push_back(output_port());
    }
    while (attribute(node)) continue;
    program_.nodes.add(std::move(node));
  }

  Input lifetime() {
    return {Edge(), static_cast<Lifetime>(in_.choice(kLifetimes)), in_.accept("distinct"),
            in_.accept("integrates")};
  }

  void argument(Node& node) {
    if (in_.at("{")) {
      node.aggregation = parse_aggregation(in_, [&] { return function(); });
    } else if (node.op == Op::Project) {
      node.columns.push_back(in_.number());
    } else {
      node.functions.push_back(function());
    }
  }

  // The lexer takes "1.2" for one number.
  JoinColumn join_column() {
    const auto [input, index] = llvm::StringRef(in_.peek().raw).split('.');
    JoinColumn column;
    if (input.getAsInteger(10, column.input) || index.getAsInteger(10, column.index)) {
      in_.fail("a column, such as 0.1");
    }
    in_.take();
    return column;
  }

  JoinColumns join_columns() {
    JoinColumns columns;
    in_.list(")", [&] { columns.push_back(join_column()); });
    return columns;
  }

  JoinShape join_shape() {
    JoinShape join;
    in_.expect("(");
    if (in_.accept("intersect")) join.method = JoinShape::Method::Intersect;
    in_.list("=>", [&] {
      if (in_.accept("compute")) return join.computed.push_back(function());
      if (in_.at("&")) {
        const FunctionId test = function();
        in_.expect("(");
        return join.conditions.push_back({test, join_columns()});
      }
      JoinColumns& equal = join.equal.emplace_back();
      for (bool more = true; more; more = in_.accept("=")) equal.push_back(join_column());
    });
    join.result = join_columns();
    return join;
  }

  void edges(Node& node) {
    const size_t lifetimes = node.inputs.size();
    size_t port = 0;
    for (bool more = in_.at("%") || in_.at("_") || in_.at("not"); more;
         more = in_.accept(","), ++port) {
      if (port == node.inputs.size()) node.inputs.emplace_back();
      if (in_.accept("_")) continue;
      node.inputs[port].negated = in_.accept("not");
      in_.expect("%");
      uses_.push_back({NodeId(program_.nodes.size()), port, &in_.label()});
      if (!in_.accept("[")) continue;
      node.inputs[port].from.port = in_.number();
      in_.expect("]");
    }
    if (lifetimes != 0 && lifetimes != port) {
      throw SyntaxError{node.range, "there must be one lifetime for each input, or none"};
    }
  }

  Output output_port() {
    Output output{in_.type()};
    if (in_.accept("at")) output.time = in_.type();
    if (in_.peek().raw.starts_with("Δ")) {
      output.delivery = static_cast<Delivery>(in_.choice(kDeliveries));
    }
    output.ranked = in_.accept("ranked");
    return output;
  }

  bool attribute(Node& node) {
    if (in_.accept("in")) {
      node.name = in_.name().text;
    } else if (in_.accept("on")) {
      node.part = Id<Part>(parts_.find(in_.name()));
    } else if (in_.accept("allow")) {
      node.allowed.push_back(in_.name().text);
    } else if (in_.accept("rule")) {
      node.in_rule = true;
    } else if (in_.accept("volatile")) {
      node.is_volatile = true;
    } else if (in_.accept("because")) {
      node.reason = in_.string();
    } else if (in_.accept("assume")) {
      node.assumed.*law() = true;
    } else {
      return false;
    }
    return true;
  }

  bool Laws::*law() {
    for (const auto& [name, member] : kLaws) {
      if (in_.accept(name)) return member;
    }
    in_.fail("a law");
  }

  Program& program_;
  Reader in_;
  LabelTable functions_{"function"};
  LabelTable globals_{"constant"};
  LabelTable inputs_{"input"};
  LabelTable outputs_{"output"};
  LabelTable parts_{"part"};
  LabelTable nodes_{"node"};
  std::deque<FunctionParser> function_parsers_;
  std::vector<Use> uses_;
};

}  // namespace
}  // namespace ir_text

Program parse_ir(SourceFile file, Diagnostics& diagnostics) {
  Program program;
  program.sources.add(std::move(file));
  try {
    ir_text::ProgramParser(program).parse();
  } catch (const ir_text::SyntaxError& error) {
    diagnostics.report(diag::kIrSyntax, error.range, error.message);
  }
  return program;
}

}  // namespace hfc
