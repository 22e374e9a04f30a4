#include "compiler/codegen/wiring_emitter.h"

#include <array>

#include "compiler/codegen/function_uses.h"

namespace hfc::codegen {
namespace {

void write_tables(const plan::Plan& plan, Writer& out) {
  constexpr std::array kRoutes = {"Gather", "Deal", "ByKey", "Stay"};
  constexpr std::array kMetadata = {"None", "Numbers", "Positions"};
  out.open("constexpr hf::Wiring::Part kParts[] =");
  out.line("{{\"main\", 1}},");
  for (const Part& part : plan.declarations.parts) {
    out.line("{{{}, {}}},", cpp_literal(part.name), part.instances);
  }
  out.close(";");
  out.open("constexpr hf::Wiring::Fragment kFragments[] =");
  for (size_t i = 0; i < plan.dataflows.size(); ++i) {
    const plan::Dataflow& flow = plan.dataflows[i];
    out.line("{{{}, {}, hf::make_fragment<fragment{}::Flow>{}}},",
             flow.part ? flow.part.index + 1 : 0, flow.sharded, i, flow.teamed ? ", true" : "");
  }
  out.close(";");
  if (plan.channels.empty())
    return out.line("constexpr std::span<const hf::Wiring::Channel> kChannels;");
  out.open("constexpr hf::Wiring::Channel kChannels[] =");
  for (const plan::Channel& channel : plan.channels) {
    out.line("{{{}, {}, hf::Route::{}, hf::Metadata::{}, {}, {}, {}}},", channel.from, channel.to,
             kRoutes.at(static_cast<size_t>(channel.route)),
             kMetadata.at(static_cast<size_t>(channel.metadata)), channel.sealed,
             cpp_literal(channel.producer), cpp_literal(channel.consumer));
  }
  out.close(";");
}

}  // namespace

FlowCode emit_wiring(const plan::Plan& plan) {
  const ValueEmitter values(plan.declarations, function_uses(plan));
  FlowCode code{"", {"hf/host/parts.h"}};
  Writer out;
  out.line("// The same program as a cluster runs it.");
  out.line("namespace parts {{");
  out.blank();
  values.write_types(out);
  values.write_functions(out);
  for (size_t i = 0; i < plan.dataflows.size(); ++i) {
    const plan::Dataflow& flow = plan.dataflows[i];
    FlowCode fragment = emit_dataflow(plan, flow, values);
    code.headers.merge(fragment.headers);
    out.blank();
    out.line("// On {} of the part {}.",
             flow.sharded || flow.teamed ? "every instance" : "instance 0",
             cpp_literal(flow.part ? plan.declarations.parts[flow.part].name : "main"));
    out.line("namespace fragment{} {{", i);
    out.lines(fragment.text);
    out.line("}}  // namespace fragment{}", i);
  }
  out.blank();
  write_tables(plan, out);
  out.line("constexpr hf::Wiring kWiring = {{{}, kParts, kFragments, kChannels}};",
           cpp_literal(plan.digest));
  out.blank();
  out.line("}}  // namespace parts");
  code.text = out.text();
  return code;
}

}  // namespace hfc::codegen
