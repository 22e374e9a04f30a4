// How rules reach the program's own functions.
#pragma once

#include "hf/state/array.h"

namespace hf::datalog {

class Calls {
 public:
  // Appends the numbers of each row of results, and gives how many rows there are. Several threads
  // may call a harmless test at once.
  virtual size_t call(u32 function, const u32* arguments, Array<u32>& results) = 0;

 protected:
  ~Calls() = default;
};

}  // namespace hf::datalog
