// Moves the stores of a flow to the sections of a checkpoint, and back.
//
// A store's first section has its name and identity. A further part has both with `.PART` added.
// If identities repeat, the second has `#2` at its end, and so on.
#pragma once

#include <string>
#include <string_view>

#include "hf/checkpoint/file.h"
#include "hf/host/flow.h"
#include "hf/values/error.h"

namespace hf::checkpoint {

// Where rows are cut into blocks. By content is slower, but a change then alters only the block
// that it is in, so that an increment can name all the others.
enum class Blocks : uint8_t { BySize, ByContent };

// Between ticks.
void save_stores(Flow& flow, Writer& writer, Blocks blocks = Blocks::BySize);
// Before a new flow's first tick. Throws hf::Error unless the sections are just the flow's stores,
// with rows of their types.
void load_stores(Flow& flow, const Checkpoint& checkpoint);
// Says that loading a store, or with no name the whole, has met this error.
[[noreturn]] void fail_loading(const std::string& path, const std::string& store,
                               const Error& error);

// The same with a whole checkpoint in memory. `name` is for messages.
std::string save_to_bytes(Flow& flow, const Header& header = {}, const HostPart& host = {});
void load_from_bytes(Flow& flow, std::string_view bytes, const std::string& name = "in memory");

}  // namespace hf::checkpoint
