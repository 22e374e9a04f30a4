#include "hf/io/bytes.h"

#include "hf/values/error.h"

namespace hf::io {

void ByteReader::damaged() { throw Error("error: an encoded value does not fit its type"); }

}  // namespace hf::io
