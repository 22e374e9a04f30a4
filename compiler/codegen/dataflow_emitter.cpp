#include "compiler/codegen/dataflow_emitter.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "compiler/codegen/exchange_emitter.h"
#include "compiler/codegen/tick_emitter.h"

namespace hfc::codegen {
namespace {

constexpr size_t kLargeProgram = 200;  // In operators.

class DataflowEmitter {
 public:
  DataflowEmitter(const plan::Plan& plan, const plan::Dataflow& flow, const ValueEmitter& values)
      : flow_(flow), s_{plan.declarations, flow, values}, stores_(s_, upkeep_) {
    for (const plan::EndpointId id : flow.endpoints.ids()) declare(id);
    // Inlining a path at each of its senders makes a large program slow to build, to save a call.
    plan::List<size_t, plan::Path> senders(flow.paths.size());
    for (const plan::Path& path : flow.paths) {
      for (const plan::Step& step : path.steps) {
        for (const PathId target : step.paths) ++senders[target];
      }
    }
    for (const PathId id : flow.paths.ids()) {
      const bool out_of_line = flow.origins.size() > kLargeProgram && senders[id] > 1;
      codes_.add(PathEmitter(plan, s_, stores_, id).emit(out_of_line));
      if (flow.paths[id].pace != plan::Pace::Opened) continue;
      upkeep_.members.line("bool {} = false;", s_.open_flag(id));
      upkeep_.end_of(flow.stores[flow.paths[id].queue]).line("{} = false;", s_.open_flag(id));
    }
    declare_transits(plan, s_, stores_, upkeep_);
  }

  FlowCode emit() && {
    out_.lines(s_.types.text());
    const bool is_staged = has_stages(flow_);
    out_.open("struct Flow final : hf::Flow, Functions{}", is_staged ? ", hf::Stages" : "");
    out_.open("explicit Flow(hf::Host& host) : Functions(host){}",
              is_staged ? ", Stages(host, {})" : "");
    out_.lines(upkeep_.setup.text());
    out_.close();
    out_.blank();
    out_.lines(upkeep_.members.text());
    out_.line("hf::Profile profile_{{host, {}}};", flow_.origins.size());
    out_.line("hf::u64 items_[{}] = {{}};  // How many each operator has given.", array_size());
    out_.blank();
    out_.lines(s_.helpers.text());
    for (const PathId id : flow_.paths.ids()) {
      out_.blank();
      out_.line("// Line {}.", flow_.origins[flow_.paths[id].origin].range.line);
      out_.lines(codes_[id].methods.text());
    }
    write_tick(s_, stores_, codes_, upkeep_, out_);
    out_.line("bool has_deferred() const override {{ return {}; }}",
              upkeep_.wakes.empty() ? "false" : fmt::to_string(fmt::join(upkeep_.wakes, " || ")));
    write_by_store("void receive(hf::u32 store, hf::Parcel& parcel)", upkeep_.receive);
    write_by_store("void hand_over(hf::u32 store)", upkeep_.hand_over);
    write_by_store("[[gnu::cold]] void checkpoint_share(hf::u32 store, hf::Stores& stores)",
                   upkeep_.checkpoint_share);
    write_reports();
    out_.close(";");
    return {out_.text(), std::move(s_.headers)};
  }

 private:
  size_t array_size() const { return std::max<size_t>(flow_.origins.size(), 1); }

  void declare(plan::EndpointId id) {
    const plan::Endpoint& endpoint = flow_.endpoints[id];
    const std::string name = s_.member(id), row = s_.type(endpoint.row);
    const auto member = [&](std::string_view type) {
      upkeep_.members.line("{} {}{{host, {}}};", type, name, endpoint.index);
    };
    switch (endpoint.kind) {
      case plan::EndpointKind::Input:
        return member(fmt::format("hf::Input<{}{}>", row,
                                  endpoint.unread.empty() ? "" : ", " + bits(endpoint.unread)));
      case plan::EndpointKind::Timer:
        return upkeep_.members.line("hf::Timer& {} = host.add_timer({}().nanos, {});", name,
                                    s_.function(endpoint.interval), s_.site(endpoint.origin));
      case plan::EndpointKind::Output:
        upkeep_.end.line("{}.flush();", name);
        return member(fmt::format("hf::Output<{}>", row));
      case plan::EndpointKind::Inlet:
        return member(fmt::format("hf::Inlet<{}, {}>", row, endpoint.weight.counted));
      case plan::EndpointKind::Outlet:
        upkeep_.check.line("{}.seal({});", name, s_.ended(endpoint.sources, endpoint.deferrals));
        return member(fmt::format("hf::Outlet<{}>", row));
    }
  }

  void write_by_store(std::string_view declaration, const Writer& cases) {
    if (cases.text().empty()) return;
    out_.blank();
    out_.open("{} override", declaration);
    out_.open("switch (store)");
    out_.lines(cases.text());
    out_.close();
    out_.close();
  }

  void write_cold(std::string_view declaration, const Writer& body) {
    if (body.text().empty()) return;
    out_.blank();
    out_.open("[[gnu::cold]] {} override", declaration);
    out_.lines(body.text());
    out_.close();
  }

  void write_reports() {
    write_cold("void finish()", upkeep_.finish);
    write_cold("void checkpoint(hf::Stores& stores)", upkeep_.checkpoint);
    if (flow_.origins.size() == 0) return;
    Writer stats;
    stats.open("static constexpr hf::Profile::Operator kOperators[] =");
    for (const plan::OriginId id : flow_.origins.ids()) {
      stats.line("{{{}, {}}},", s_.site(id), cpp_literal(flow_.origins[id].op));
    }
    stats.close(";");
    stats.line("hf::u64 bytes[{}] = {{}};", array_size());
    stats.lines(upkeep_.sizes.text());
    stats.line("return profile_.report(kOperators, items_, bytes);");
    write_cold("std::vector<hf::OperatorStats> stats() const", stats);
  }

  const plan::Dataflow& flow_;
  Spelling s_;
  Upkeep upkeep_;
  const StoreEmitter stores_;
  plan::List<PathCode, plan::Path> codes_;
  Writer out_;
};

}  // namespace

FlowCode emit_dataflow(const plan::Plan& plan, const plan::Dataflow& flow,
                       const ValueEmitter& values) {
  return DataflowEmitter(plan, flow, values).emit();
}

}  // namespace hfc::codegen
