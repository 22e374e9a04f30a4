#include "format1/reader/memories.h"

#include <string>

#include "hf/io/bytes.h"

namespace hf::format1 {
namespace {

enum class ValueKind : u8 { Integer, LargeInteger, Real, Text, List };

void expect_kind(bool holds) {
  if (!holds) fail_decoding("a value is not of its type");
}

u32 take_list_length(Reader& in) {
  expect_kind(in.get<ValueKind>() == ValueKind::List);
  return in.get<u32>();
}

u64 take_number(bool real, Reader& in) {
  const auto kind = in.get<ValueKind>();
  expect_kind(real ? kind == ValueKind::Real : kind < ValueKind::Real);
  return in.get<u64>();
}

void transcribe(const Shape& shape, Reader& in, Bytes& out);

void transcribe_parts(const Shape& shape, Reader& in, Bytes& out) {
  for (const Shape& part : shape.parts) transcribe(part, in, out);
}

void transcribe_record(const Shape& shape, Reader& in, Bytes& out) {
  expect_kind(take_list_length(in) == shape.parts.size());
  transcribe_parts(shape, in, out);
}

void transcribe(const Shape& shape, Reader& in, Bytes& out) {
  using enum Shape::Kind;
  if (shape.kind == String) {
    expect_kind(in.get<ValueKind>() == ValueKind::Text);
    const auto size = in.get<u32>();
    out.put(size);
    out.append(in.take(size));
  } else if (io::is_scalar(shape.kind)) {
    const u64 bits = take_number(shape.kind == F64, in);
    out.append({reinterpret_cast<const char*>(&bits), io::width_of(shape.kind)});
  } else if (io::is_record(shape.kind)) {
    transcribe_record(shape, in, out);
  } else if (shape.kind == Enum) {
    expect_kind(take_list_length(in) == 2);
    const u64 variant = take_number(false, in);
    expect_kind(variant < shape.parts.size());
    out.put(static_cast<u32>(variant));
    transcribe(shape.parts[variant], in, out);
  } else {
    const u32 length = take_list_length(in);
    expect_kind(shape.kind != Option || length <= 1);
    shape.kind == Option ? out.put(static_cast<u8>(length)) : out.put(length);
    for (u32 i = 0; i < length; ++i)
      shape.kind == Map ? transcribe_record(shape, in, out) : transcribe_parts(shape, in, out);
  }
}

}  // namespace

// Without recursion, since lists may claim to nest without end.
Memory::Rows Memory::take_rows(size_t count, size_t columns, Reader& in) {
  const std::string_view start = in.rest();
  for (size_t left = count * columns; left > 0; --left) {
    const auto kind = in.get<ValueKind>();
    if (kind == ValueKind::List) {
      left += in.get<u32>();
      if (left - 1 > in.left()) fail_decoding("it ends too soon");
    } else {
      in.take(kind == ValueKind::Text ? in.get<u32>() : sizeof(u64));
    }
  }
  return {count, start.substr(0, start.size() - in.left())};
}

Memory::Memory(Reader& in) {
  for (size_t left = read_length(in); left > 0; --left)
    ports_.push_back(take_rows(take_list_length(in), 1, in));
  table_ = take_rows(read_length(in), 2, in);
  mark_ = take_rows(decoded<bool>(in) ? 1 : 0, 1, in);
  count_ = in.get<i64>();
}

Section Memory::section(std::string_view part, const Shape& row) const {
  if (part == "count") {
    return {part, outline(scalar(sizeof count_)),
            [count = count_, given = false](RowWriter& put) mutable {
              if (std::exchange(given, true)) return false;
              put(count);
              return true;
            }};
  }
  const Rows* rows = part == "table" ? &table_ : part == "mark" ? &mark_ : nullptr;
  for (size_t port = 0; port < ports_.size(); ++port) {
    if (part == "port" + std::to_string(port)) rows = &ports_[port];
  }
  if (rows == nullptr) fail_decoding("it is missing");
  return {part, outline(row),
          [row, left = rows->count, in = Reader(rows->bytes)](RowWriter& put) mutable {
            if (left == 0) return false;
            --left;
            transcribe_parts(row, in, put.bytes);
            ++put.count;
            return true;
          }};
}

}  // namespace hf::format1
