// Verifies that what travels along each edge is what its reader can take.
#include <fmt/core.h>

#include "compiler/ir/printer.h"
#include "compiler/ir/verify/findings.h"

namespace hfc::verifier {
namespace {

void verify_undelivered(const Node& node) {
  bool plain = !info(node.op).has(kInternal);
  for (const Input& input : node.inputs) plain = plain && input.lifetime != Lifetime::Live;
  for (const Output& output : node.outputs) {
    plain = plain && output.delivery == Delivery::Items && !output.ranked;
  }
  require(plain, node.range, "this needs a program whose deliveries are chosen");
}

}  // namespace

void verify_deliveries(const Program& program, const Node& node) {
  if (!program.delivered) return verify_undelivered(node);
}

}  // namespace hfc::verifier
