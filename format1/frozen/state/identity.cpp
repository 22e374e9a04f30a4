#include "format1/frozen/state/identity.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <bit>
#include <map>

#include "format1/frozen/analysis/purity.h"
#include "format1/frozen/ir/printer.h"

namespace frozen {
namespace {

std::string digest_of(const std::string& text) {
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text)), true).substr(0, 32);
}

// As in a C++ literal.
std::string escaped(std::string_view name) {
  std::string text;
  for (const char c : name)
    text += llvm::isPrint(c) ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<uint8_t>(c));
  return text;
}

// Goes by names and structure, never by the numbers that a compiler happens to give things.
class Digest {
 public:
  explicit Digest(const Program& program) : program_(program) {}

  std::string run() && {
    for (const Global& global : program_.globals) add_function(global.value);
    for (const Node& node : program_.nodes) add_node(node);
    for (size_t i = 0; i < functions_.size(); ++i) add_body(program_.functions[functions_[i]]);
    return digest_of(text_);
  }

 private:
  void add(std::string_view word) {
    text_ += std::to_string(word.size()) + ":" + std::string(word);
  }
  void add(uint64_t number) { text_ += std::to_string(number) + ","; }

  void add_type(TypeId id) {
    const auto [at, added] = type_numbers_.try_emplace(id, type_numbers_.size());
    add(at->second);
    if (!added || !id) return;
    const Type& type = program_.types[id];
    add(type_kind_name(type.kind));
    for (const std::string& label : type.labels) add(label);
    add(type.parts.size());
    for (const TypeId part : type.parts) add_type(part);
  }

  void add_function(FunctionId id) {
    const auto [at, added] = function_numbers_.try_emplace(id, functions_.size());
    if (added) functions_.push_back(id);
    add(at->second);
  }

  void add_literal(const Literal& literal) {
    if (const auto* text = std::get_if<std::string>(&literal)) add(*text);
    if (const auto* real = std::get_if<double>(&literal)) add(std::bit_cast<uint64_t>(*real));
    if (const auto* integer = std::get_if<int64_t>(&literal)) add(static_cast<uint64_t>(*integer));
  }

  void add_pattern(const Pattern& pattern) {
    add(static_cast<uint64_t>(pattern.kind));
    add(pattern.index);
    add_literal(pattern.literal);
    add(pattern.parts.size());
    for (const Pattern& part : pattern.parts) add_pattern(part);
  }

  void add_body(const Function& function) {
    if (!function.header.empty()) return add(function.name);
    for (const Pattern& pattern : function.params) add_pattern(pattern);
    walk(function.body, [&](const Expr& expr) {
      add(static_cast<uint64_t>(expr.kind));
      add_type(expr.type);
      expr.kind == ExprKind::Call ? add_function(FunctionId(expr.index)) : add(expr.index);
      add(builtin_name(expr.builtin));
      add_literal(expr.literal);
      for (const Pattern& pattern : expr.patterns) add_pattern(pattern);
      add(expr.args.size());
    });
  }

  void add_node(const Node& node) {
    add(info(node.op).name);
    add(node.stream);
    for (const Input& input : node.inputs) {
      add(input.from.node.index);
      add(input.from.port);
      add(static_cast<uint64_t>(input.lifetime));
      add(input.distinct ? "distinct" : "");
    }
    for (const Output& output : node.outputs) {
      add_type(output.type);
      add(static_cast<uint64_t>(output.delivery));
    }
    for (const FunctionId function : functions_of(node)) add_function(function);
    if (!node.aggregation) return;
    for (const AggregateCall& call : node.aggregation->calls) add(static_cast<uint64_t>(call.kind));
  }

  const Program& program_;
  std::string text_;
  std::map<TypeId, size_t> type_numbers_;
  std::map<FunctionId, size_t> function_numbers_;
  std::vector<FunctionId> functions_;
};

}  // namespace

std::string state_identity(const Program& program) { return Digest(program).run(); }

std::string interpreted_identity(const Program& program) {
  // FNV-1a, then MurmurHash3's finaliser.
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : print_ir(program))
    hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  hash = (hash ^ hash >> 33) * 0xff51afd7ed558ccd;
  hash = (hash ^ hash >> 33) * 0xc4ceb9fe1a85ec53;
  return fmt::format("interpreted {:016x}", (hash ^ hash >> 33) >> 1);
}

std::string wiring_identity(const Split& split) {
  constexpr std::array kRoutes = {"Gather", "Deal", "ByKey", "Stay"};
  constexpr std::array kMetadata = {"None", "Numbers", "Positions"};
  std::string text;
  Program piece = split.program;
  for (const Split::Fragment& fragment : split.fragments) {
    piece.nodes = fragment.nodes;
    text += state_identity(piece);
  }
  text += "\"main\", 1\n";
  for (const Part& part : split.program.parts)
    text += fmt::format("\"{}\", {}\n", escaped(part.name), part.instances);
  for (size_t i = 0; i < split.fragments.size(); ++i) {
    const Home& home = split.fragments[i].home;
    text += fmt::format("{}, {}, hf::make_fragment<fragment{}::Flow>\n",
                        home.part ? home.part.index + 1 : 0, home.sharded, i);
  }
  for (const Split::Channel& channel : split.channels) {
    const Crossing& crossing = channel.crossing;
    text += fmt::format("{}, {}, hf::Route::{}, hf::Metadata::{}, {}\n", channel.from, channel.to,
                        kRoutes[static_cast<size_t>(crossing.route)],
                        kMetadata[static_cast<size_t>(crossing.metadata)], crossing.sealed);
  }
  return digest_of(text);
}

}  // namespace frozen
