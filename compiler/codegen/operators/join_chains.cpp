// What the passes make of chains of joins: sieve and multi_join.
#include <fmt/format.h>

#include "compiler/codegen/operators/operators.h"

namespace hfc {
namespace {

std::string_view weight_argument(const Output& edge) { return has_weight(edge) ? ", weight" : ""; }

class MultiJoinEmitter {
 public:
  explicit MultiJoinEmitter(NodeEmitter& e)
      : e_(e), ports_(e.node.inputs.size()), probing_(e.plan.probing_port(e.id)) {}

  void emit() {
    e_.code.headers.insert("hf/multiway/multi_join.h");
    declare();
    const std::string rules = define_rules();
    const std::string apply = e_.step("apply", fmt::format("{}.apply({});", join_, rules));
    for (size_t port = 0; port < ports_; ++port) {
      if (port != probing_) e_.code.on_item[port].line("{};", push(port));
      if (port != probing_ && !forgets_all() && e_.keep_for(port) == Keep::Tick) {
        e_.code.end.line("{}.forget<{}>();", join_, port);
      }
    }
    if (!probing_) {
      e_.code.pending.push_back(join_ + ".pending()");
      return e_.code.turn.lines(apply);
    }
    const std::string open = e_.variable("bool", Keep::Tick, "built");
    const std::string probe =
        e_.step("probe", fmt::format("{}.probe<{}>({});", join_, *probing_, rules));
    e_.code.gate.line("{}\n{} = true;", apply, open);
    e_.feed(*probing_, push(*probing_) + " && " + open, probe);
    e_.code.turn.lines(probe);
  }

 private:
  const Function& closure(size_t index) const {
    return e_.program.functions[e_.node.functions[index]];
  }
  bool forgets_all() const {
    for (size_t port = 0; port < ports_; ++port) {
      if (e_.keep_for(port) != Keep::Tick) return false;
    }
    return true;
  }
  std::string push(size_t port) const {
    return fmt::format("{}.push<{}>(item{})", join_, port, weight_argument(e_.in(port)));
  }

  // The variables that a closure gives or tests, as a C++ literal with a bit for each.
  std::string variables_of(size_t index) {
    const Types& types = e_.program.types;
    const bool is_test = index >= ports_;
    uint32_t set = 0;
    for (size_t v = 0; v < variables_.size(); ++v) {
      const TypeId type =
          is_test ? closure(index).params[v].type : types.part(closure(index).result, v);
      if (types.is_unit(type)) continue;
      variables_[v] = e_.type(type);
      set |= 1U << v;
    }
    return fmt::format("0b{:0{}b}", set, variables_.size());
  }

  std::string side(size_t port) const {
    const std::string item = e_.type(e_.in(port).type);
    if (port == probing_) return fmt::format("hf::Probes<{}>", item);
    return fmt::format("hf::{}<{}, hf::k{}>", has_weight(e_.in(port)) ? "CountedRows" : "Rows",
                       item, e_.node.inputs[port].distinct ? "Set" : "Multiset");
  }

  void declare() {
    variables_.resize(e_.program.types[closure(0).result].parts.size());
    std::vector<std::string> relations, tests;
    for (size_t i = 0; i < e_.node.functions.size(); ++i) {
      if (i < ports_) {
        relations.push_back(fmt::format("hf::Relation<{}, {}>", variables_of(i), side(i)));
      } else {
        tests.push_back(variables_of(i));
      }
    }
    join_ = e_.state(fmt::format("hf::MultiJoin<hf::Tuple<{}>,\n  {}>", fmt::join(variables_, ", "),
                                 fmt::join(relations, ",\n  ")),
                     forgets_all() ? Keep::Tick : Keep::Forever,
                     fmt::format("{}, {{{}}}", e_.site(), fmt::join(tests, ", ")));
  }

  std::string define_rules() {
    Writer body;
    body.open("const auto variables = hf::Tuple");
    for (size_t port = 0; port < ports_; ++port) {
      body.line("[this](const auto& item) {{ return {}(item); }},", e_.function(port));
    }
    body.close(";");
    body.open("const auto passes = [this](hf::u32 test)");
    for (size_t i = ports_; i < e_.node.functions.size(); ++i) {
      std::vector<std::string> arguments;
      for (const Pattern& param : closure(i).params) {
        arguments.push_back(e_.program.types.is_unit(param.type)
                                ? "{}"
                                : fmt::format("{}.bound<{}>()", join_, arguments.size()));
      }
      body.line("if (test == {}) return {}({});", i - ports_, e_.function(i),
                fmt::join(arguments, ", "));
    }
    body.line("return true;");
    body.close(";");
    body.open("const auto emit = [this](hf::i64 weight, const auto&... items)");
    body.line("{}{}", has_weight(e_.out()) ? "" : "for (; weight > 0; --weight) ",
              e_.send("{items...}"));
    body.close(";");
    body.line("return hf::MatchRules{{variables, passes, emit}};");
    return e_.method("rules", body.text(), "", "auto") + "()";
  }

  NodeEmitter& e_;
  const size_t ports_;
  const std::optional<uint32_t> probing_;
  std::vector<std::string> variables_;  // Their types.
  std::string join_;
};

}  // namespace

void emit_multi_join(NodeEmitter& e) { MultiJoinEmitter(e).emit(); }

void emit_sieve(NodeEmitter& e) {
  e.code.headers.insert("hf/multiway/sieve.h");
  const bool gated = e.plan.gate(e.id).has_value();
  const bool passing[] = {e.keep_for(0) == Keep::Tick, e.keep_for(1) == Keep::Tick};
  // Behind a gate, rows of one tick have seen all the keys that they ever will.
  const bool drops = gated && passing[0];
  const std::string sieve =
      e.state(fmt::format("hf::Sieve<{}, {}, {}, {}>", e.result_type(0), e.type(e.in().type),
                          weight_type(e.program, e.in(0)), weight_type(e.program, e.in(1))),
              Keep::Forever, e.site());
  const std::string rows =
      e.step("take_rows", fmt::format("{}.{}({});", sieve, drops ? "filter" : "sift", e.sender()));
  const std::string keys = e.step("take_keys", fmt::format("{}.admit({});", sieve, e.sender()));
  const std::string open = drops ? e.variable("bool", Keep::Tick, "built") : "";
  e.feed(0,
         fmt::format("{}.push_row({}(item), item{}){}", sieve, e.function(0),
                     weight_argument(e.in(0)), drops ? " && " + open : ""),
         rows);
  e.feed(1, fmt::format("{}.push_key({}(item){})", sieve, e.function(1), weight_argument(e.in(1))),
         keys);
  (gated ? e.code.gate : e.code.turn).lines(keys);
  if (drops) e.code.gate.line("{} = true;", open);
  e.code.turn.lines(rows);
  e.code.pending.push_back(sieve + ".pending()");
  if (passing[0] && !drops) e.code.end.line("{}.forget_rows();", sieve);
  if (passing[1]) e.code.end.line("{}.forget_keys();", sieve);
}

}  // namespace hfc
