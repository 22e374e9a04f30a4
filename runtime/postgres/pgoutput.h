// The messages of PostgreSQL's logical replication, in version 1 of its protocol.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "hf/io/bytes.h"
#include "postgres/followed_table.h"

namespace hf::postgres {

// A position in the server's log.
using Lsn = uint64_t;
Lsn parse_lsn(std::string_view text);
std::string spell_lsn(Lsn position);

// Its numbers are big-endian.
uint64_t take_number(io::ByteReader& in, size_t width);
// Tells the server how far we have read and, unless it is 0, what it may forget.
std::string status_message(Lsn received, Lsn confirmed);
// For a message inside a transaction.
void apply_message(std::string_view message, std::deque<FollowedTable>& tables);

}  // namespace hf::postgres
