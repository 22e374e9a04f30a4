// Where items enter and leave the graph.
#include "compiler/codegen/operators/operators.h"

namespace hfc {

void emit_boundary(NodeEmitter& e) {
  const std::string self = e.plan.name(e.id) + "_";
  NodeCode& code = e.code;
  switch (e.node.op) {
    case Op::SourceStream:
    case Op::SourceBatch:
      code.members.line("hf::Input<{}> {}{{host, {}}};", e.type(e.out().type), self, e.node.stream);
      code.turn.lines(e.step("read", fmt::format("{}.read({});", self, e.sender())));
      break;
    case Op::SourceIter:
    case Op::RepeatIter:  // It is Δ+, so it too has nothing to add after tick 0.
      code.turn.line("if (host.tick() == 0) hf::each({}(), {});", e.function(0), e.sender());
      break;
    case Op::SourceInterval:
      code.members.line("hf::Timer& {} = host.add_timer({}().nanos, {});", self, e.function(0),
                        e.site());
      code.turn.line("while (const auto time = {}.take()) {}", self, e.send("{*time}"));
      break;
    case Op::DestSink:
      code.members.line("hf::Output<{}> {}{{host, {}}};", e.type(e.in().type), self, e.node.stream);
      code.on_item[0].line("{}.write(item);", self);
      code.end.line("{}.flush();", self);
      break;
    case Op::Receive:
      code.members.line("hf::Inlet<{}, {}> {}{{host, {}}};", e.type(e.out().type),
                        has_weight(e.out()), self, e.node.stream);
      code.turn.lines(e.step("read", fmt::format("{}.read({});", self, e.sender())));
      break;
    case Op::Send:
      code.members.line("hf::Outlet<{}> {}{{host, {}}};", e.type(e.in().type), self, e.node.stream);
      code.on_item[0].line("{}.{}item{});", self,
                           e.node.shard_key == ShardKey::None    ? "write("
                           : e.node.shard_key == ShardKey::First ? "write_by(item._0, "
                                                                 : "write_by(item, ",
                           has_weight(e.in()) ? ", weight" : "");
      code.check.line("{}.seal({});", self, e.ended(0));
      break;
    case Op::ForEach:
      code.on_item[0].line("{}(item);", e.function(0));
      break;
    default:  // null()
      break;
  }
}

}  // namespace hfc
