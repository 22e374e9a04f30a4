// Parquet and Arrow IPC files. Apache Arrow needs a newer C++ library than programs have, so it
// runs in a process of its own: hf-arrow, whose source is runtime/arrow.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "hf/connectors/connector.h"

namespace hf::host {

// What hf-arrow writes to stdout: a byte of these, a u64 size, and so many bytes.
enum class ColumnarFrame : uint8_t {
  Rows,  // u64 bytes of the file read, u64 count, where each row ends (u64), and their encodings.
  // u64 bytes of the file read, u64 count, and u64 number of slots (hf/io/cells.h) that follow.
  // Each is a u64 of twice its index, plus 1 if its words are offsets into the texts, and `count`
  // words. Then a text: an encoded row that gives the other slots. Then the texts.
  Cells,
  BadRow,   // u64 row, u64 column, and the cause.
  Schema,   // As hf::io::schema_text().
  Failure,  // The cause.
};

// All throw hf::Error.
io::Stream read_columnar_file(const std::string& path, io::Format format, const Shape& shape,
                              const std::vector<uint32_t>& unread_fields);
// It takes the rows of an io::Writer.
std::unique_ptr<Outlet> write_columnar_file(const std::string& path, io::Format format,
                                            const Shape& shape);
// A field is an Option if the file has a null there.
Shape shape_of_columnar_file(const std::string& path, io::Format format);

}  // namespace hf::host
