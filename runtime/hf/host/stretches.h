// An input's next rows, cut into stretches, so that each worker can parse one and take its items.
//
// The cuts are guesses. So a stretch counts only if all before it are whole, and whatever is left,
// bad rows included, is read in the usual way.
#pragma once

#include "hf/host/flow.h"

namespace hf {

class Stretches {
 public:
  // Of the rows at the start of a stretch, or of several stretches.
  struct Extent {
    uint64_t items = 0, bytes = 0, lines = 0;
    uint32_t encoding = 0;      // Unless 0, the rows have settled it.
    bool whole = false;         // Whether the next stretch starts where they end.
    bool is_uncounted = false;  // Whether `items` is known only once they have been taken.
  };

  // Makes so many. Gives what another process needs to find them.
  virtual std::string cut(size_t count) = 0;
  // These two may be called for different stretches at once.
  virtual Extent parse(size_t stretch) noexcept = 0;
  virtual Source::Chunk next(size_t stretch) = 0;
  // The input goes on after these rows.
  virtual void pass_over(const Extent& taken) = 0;

 protected:
  ~Stretches() = default;
};

}  // namespace hf
