// What must hold for any bytes that come from the network. Gives the fault, or nothing.
#pragma once

#include <string>

#include "cluster/protocol/wire.h"
#include "hf/values/error.h"

namespace hf::cluster::testing {

inline std::string check_wire(std::string_view bytes) {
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

}  // namespace hf::cluster::testing
