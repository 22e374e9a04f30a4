#include "postgres/pgoutput.h"

#include <charconv>
#include <cstdio>

namespace hf::postgres {
namespace {

std::string take_name(io::ByteReader& in) {
  std::string name(in.take(in.rest().find('\0')));
  in.take(1);
  return name;
}

Tuple take_tuple(io::ByteReader& in) {
  Tuple tuple;
  for (size_t count = take_number(in, 2); count > 0; --count) {
    const char kind = in.take(1)[0];
    tuple.values.push_back(kind == 't' ? std::optional(in.take(take_number(in, 4))) : std::nullopt);
    tuple.is_unchanged.push_back(kind == 'u');
  }
  return tuple;
}

std::vector<std::string> take_column_names(io::ByteReader& in) {
  take_name(in);
  take_name(in);
  in.take(1);
  std::vector<std::string> names(take_number(in, 2));
  for (std::string& name : names) {
    in.take(1);
    name = take_name(in);
    in.take(8);
  }
  return names;
}

void apply_to(FollowedTable& table, char kind, io::ByteReader in) {
  if (kind == 'T') return table.truncate();
  if (kind == 'R') return table.set_columns(take_column_names(in));
  const bool is_new = in.take(1) == "N";
  const Tuple first = take_tuple(in);
  if (kind == 'I') return table.insert(first);
  if (kind == 'D') return table.remove(first);
  if (is_new) return table.update(std::nullopt, first);
  in.take(1);
  table.update(first, take_tuple(in));
}

}  // namespace

Lsn parse_lsn(std::string_view text) {
  const char* const end = text.data() + text.size();
  uint32_t high = 0, low = 0;
  const char* const slash = std::from_chars(text.data(), end, high, 16).ptr;
  if (slash != end) std::from_chars(slash + 1, end, low, 16);
  return Lsn{high} << 32 | low;
}

std::string spell_lsn(Lsn position) {
  char text[20];
  std::snprintf(text, sizeof text, "%X/%X", static_cast<unsigned>(position >> 32),
                static_cast<unsigned>(position));
  return text;
}

uint64_t take_number(io::ByteReader& in, size_t width) {
  return __builtin_bswap64(in.bits(width)) >> (64 - 8 * width);
}

std::string status_message(Lsn received, Lsn confirmed) {
  std::string message = "r";
  for (const uint64_t field : {received, confirmed, confirmed, uint64_t{0}})
    io::put_bits(message, __builtin_bswap64(field));
  return message + '\0';
}

void apply_message(std::string_view message, std::deque<FollowedTable>& tables) {
  io::ByteReader in(message);
  const char kind = in.take(1)[0];
  if (std::string_view("RIUDT").find(kind) == std::string_view::npos) return;
  size_t count = 1;
  if (kind == 'T') {
    count = take_number(in, 4);
    in.take(1);
  }
  for (; count > 0; --count) {
    const std::string oid = std::to_string(take_number(in, 4));
    for (FollowedTable& table : tables) {
      if (table.source().oid == oid) apply_to(table, kind, in);
    }
  }
}

}  // namespace hf::postgres
