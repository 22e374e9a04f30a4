// What must hold for any bytes that come from the network. Gives the fault, or nothing.
#pragma once

#include <string>
#include <vector>

#include "cluster/protocol/wire.h"
#include "hf/values/values.h"

namespace hf::cluster::testing {

using Item = Tuple<String, Option<char32_t>, Vec<f64>, Map<i16, Set<u8>>, UnionFind<u8>, bool>;

// A payload is refused, or is a value like any other.
inline bool decodes_soundly(std::string_view payload) {
  Item item;
  try {
    Reader in(payload);
    decode(in, item);
  } catch (const Error&) {
    return true;
  }
  Bytes encoded;
  encode(encoded, item);
  Reader in(encoded.view());
  const Item again = decoded<Item>(in);
  return in.done() && equal(item, again) && hash(item) == hash(again);
}

inline std::string check_wire(std::string_view bytes) {
  if (!decodes_soundly(bytes)) return "a decoded item changes when it is sent on";
  Assembler assembler;
  const Pieces pieces(bytes);
  std::optional<std::string> whole;
  for (size_t i = pieces.size(); i-- > 0;) whole = assembler.add(pieces[i]);
  if (whole != bytes) return "the pieces do not give the message back";
  try {
    if ((whole = assembler.add(bytes)) && Pieces(*whole)[0] != bytes)
      return "a damaged piece was taken";
  } catch (const Error&) {
    whole.reset();
  }
  std::vector<Frame> frames;
  try {
    frames = parse_frames(bytes);
  } catch (const Error&) {
    return "";
  }
  std::string again;
  for (const Frame& frame : frames) append_frame(again, frame);
  return again == bytes ? "" : "the frames are not those that were sent";
}

// A payload, a message and a piece, for mutation to start from.
inline std::vector<std::string> wire_seeds() {
  Bytes item;
  encode(item, Item{"é", some(U'x'), {1.5}, {{1, {2, 3}}}, UnionFind<u8>::of(4, 5), true});
  const std::string payload(item.view());
  std::string message;
  append_frame(message, {.count = 1, .payload = payload});
  append_frame(message, {.kind = FrameKind::Seal, .flag = true});
  return {payload, message, Pieces(message)[0]};
}

}  // namespace hf::cluster::testing
