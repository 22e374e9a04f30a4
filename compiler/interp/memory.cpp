#include "compiler/interp/memory.h"

#include <bit>

namespace hfc::interp {
namespace {

// Memory has no types to go by, so each value starts with its kind.
void save_value(std::string& out, const Value& value) {
  hf::io::put_bits(out, static_cast<uint64_t>(value.kind()), 1);
  if (value.kind() == Value::Kind::Text) return hf::io::put_text(out, value.text());
  if (value.kind() != Value::Kind::List) return hf::io::put_bits(out, value.i64());
  hf::io::put_bits(out, value.size(), 4);
  for (const Value& item : value.items()) save_value(out, item);
}

Value restore_value(hf::io::ByteReader& in) {
  switch (static_cast<Value::Kind>(in.bits(1))) {
    case Value::Kind::Integer:
      return Value::integer(static_cast<int64_t>(in.bits()));
    case Value::Kind::LargeInteger:
      return Value::integer(in.bits());
    case Value::Kind::Real:
      return Value::real(std::bit_cast<double>(in.bits()));
    case Value::Kind::Text:
      return Value::text(std::string(in.text()));
    case Value::Kind::List: {
      Items items;
      for (uint64_t left = in.bits(4); left > 0; --left) items.push_back(restore_value(in));
      return Value::list(std::move(items));
    }
  }
  hf::io::ByteReader::damaged();
}

}  // namespace

std::string save_memory(const Memory& memory) {
  std::string out;
  hf::io::put_bits(out, memory.ports.size());
  for (const Items& port : memory.ports) save_value(out, Value::list(port));
  hf::io::put_bits(out, memory.table.size());
  for (const auto& [key, value] : memory.table) {
    save_value(out, key);
    save_value(out, value);
  }
  hf::io::put_bits(out, memory.mark ? 1 : 0, 1);
  if (memory.mark) save_value(out, *memory.mark);
  hf::io::put_bits(out, memory.count);
  return out;
}

Memory restore_memory(hf::io::ByteReader& in) {
  Memory memory;
  for (uint64_t left = in.bits(); left > 0; --left)
    memory.ports.push_back(restore_value(in).items());
  for (uint64_t left = in.bits(); left > 0; --left) {
    const Value key = restore_value(in);
    memory.table[key] = restore_value(in);
  }
  if (in.bits(1) != 0) memory.mark = restore_value(in);
  memory.count = static_cast<int64_t>(in.bits());
  return memory;
}

}  // namespace hfc::interp
