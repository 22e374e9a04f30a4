#include "compiler/codegen/wiring_emitter.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <array>

#include "compiler/analysis/naming.h"
#include "compiler/codegen/identity.h"

namespace hfc {
namespace {

std::string operator_literal(const Program& program, NodeId id) {
  const Node& node = program.nodes[id];
  return cpp_literal(fmt::format("{}, line {}", mention(program, node), written_at(node).line));
}

// Gives its text without the names of operators, whose lines a comment may move.
std::string write_tables(const Split& split, Writer& out) {
  constexpr std::array kRoutes = {"Gather", "Deal", "ByKey", "Stay"};
  constexpr std::array kMetadata = {"None", "Numbers", "Positions"};
  std::string essence;
  const auto row = [&](const std::string& fields, const std::string& labels = "") {
    out.line("{{{}{}}},", fields, labels);
    essence += fields + "\n";
  };
  out.open("constexpr hf::Wiring::Part kParts[] =");
  row("\"main\", 1");
  for (const Part& part : split.program.parts)
    row(fmt::format("{}, {}", cpp_literal(part.name), part.instances));
  out.close(";");
  out.open("constexpr hf::Wiring::Fragment kFragments[] =");
  for (size_t i = 0; i < split.fragments.size(); ++i) {
    const Home& home = split.fragments[i].home;
    row(fmt::format("{}, {}, hf::make_fragment<fragment{}::Flow>",
                    home.part ? home.part.index + 1 : 0, home.sharded, i));
  }
  out.close(";");
  if (split.channels.empty()) {
    out.line("constexpr std::span<const hf::Wiring::Channel> kChannels;");
    return essence;
  }
  out.open("constexpr hf::Wiring::Channel kChannels[] =");
  for (const Split::Channel& channel : split.channels) {
    const Crossing& crossing = channel.crossing;
    row(fmt::format("{}, {}, hf::Route::{}, hf::Metadata::{}, {}", channel.from, channel.to,
                    kRoutes[static_cast<size_t>(crossing.route)],
                    kMetadata[static_cast<size_t>(crossing.metadata)], crossing.sealed),
        fmt::format(", {}, {}", operator_literal(split.program, channel.edge.node),
                    operator_literal(split.program, channel.reader.node)));
  }
  out.close(";");
  return essence;
}

}  // namespace

FlowCode emit_wiring(const Split& split) {
  const ValueEmitter values(split.program);
  FlowCode code{"", {"hf/host/parts.h"}};
  Writer out;
  out.line("// The same program as a cluster runs it.");
  out.line("namespace parts {{");
  out.blank();
  values.write_types(out);
  values.write_functions(out);
  Program piece = split.program;
  std::string essence;
  for (size_t i = 0; i < split.fragments.size(); ++i) {
    const Split::Fragment& fragment = split.fragments[i];
    piece.nodes = fragment.nodes;
    const FlowCode flow = emit_flow(piece, values);
    code.headers.insert(flow.headers.begin(), flow.headers.end());
    essence += state_identity(piece);
    out.blank();
    out.line("// On {} of the part {}.", fragment.home.sharded ? "every instance" : "instance 0",
             cpp_literal(part_name(piece, fragment.home.part)));
    out.line("namespace fragment{} {{", i);
    out.lines(flow.text);
    out.line("}}  // namespace fragment{}", i);
  }
  out.blank();
  essence += write_tables(split, out);
  const std::string identity =
      llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(essence)), true).substr(0, 32);
  out.line("constexpr hf::Wiring kWiring = {{\"{}\", kParts, kFragments, kChannels}};", identity);
  out.blank();
  out.line("}}  // namespace parts");
  code.text = out.text();
  return code;
}

}  // namespace hfc
