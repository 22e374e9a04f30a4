// Cuts a program with parts into fragments: the operators that share a Home. An edge between two
// becomes a channel, with a send at one end and a receive at the other.
//
// It happens once deliveries are chosen, so a channel carries Δ wherever the edge did.
#pragma once

#include <vector>

#include "format1/frozen/parts/placement.h"

namespace frozen {

struct SplitOptions {
  bool optimize = true;
  bool uncoordinated = false;
};

struct Split {
  struct Fragment {
    Home home;
    Store<Node> nodes;  // They use the types and functions of `program`.
  };
  struct Channel {
    size_t from, to;  // Fragments; `from` is the earlier.
    Crossing crossing;
    Edge edge;    // In `program`, as is
    Port reader;  // the first port that it feeds.
  };

  Program program;  // Delivered, and whole.
  Placement placement;
  std::vector<Fragment> fragments;
  std::vector<Channel> channels;
};

inline bool has_parts(const Program& program) { return program.parts.size() > 0; }

// For a checked program, as written. It runs the passes.
Split split_program(Program program, const SplitOptions& options);

// Whether a node of Split::program runs, and is not what is left of a cut.
inline bool is_placed(const Node& node) { return node.op != Op::Send && node.op != Op::Receive; }

}  // namespace frozen
