#include "hf/values/bytes.h"

#include <algorithm>

#include "hf/values/error.h"
#include "hf/values/heap.h"

namespace hf {

void Bytes::grow(size_t more) {
  const size_t used = size();
  const size_t capacity = std::max({used + more, 2 * used, size_t{64}});
  begin_ = static_cast<char*>(reallocate(begin_, capacity));
  end_ = begin_ + used;
  limit_ = begin_ + capacity;
}

void fail_decoding(const char* cause) {
  throw Error(std::string("error: an encoded value is damaged: ") + cause);
}

}  // namespace hf
