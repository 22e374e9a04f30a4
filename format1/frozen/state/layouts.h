// What a compiled program's checkpoint holds: the members that its code generator declared, in
// order.
#pragma once

#include <string>
#include <vector>

#include "format1/frozen/ir/program.h"

namespace frozen {

struct SavedMember {
  NodeId node;
  // Its C++ type, with only the template arguments that decide its bytes, and with structs and
  // enums spelled out: `Sharded<Join<i64,Rows<Struct3<i64,String>>,Probes>>`.
  std::string layout;
};

// For a delivered program, or for one fragment of it.
std::vector<SavedMember> saved_members(const Program& program);

// Each map(|x| (x, ())) behind which a cycle's unique() lives in the table of a join.
std::vector<NodeId> key_makers(const Program& program);

}  // namespace frozen
