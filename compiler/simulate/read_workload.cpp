#include "compiler/simulate/read_workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/interp/encoding.h"
#include "hf/io/json.h"
#include "hf/values/error.h"

namespace hfc::simulation {
namespace {

constexpr int kMaxJsonDepth = 256;

void read_tick(const Program& program, std::string_view line, Workload& workload) {
  const auto shallow = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
    if (depth > kMaxJsonDepth)
      throw hf::Error(fmt::format("JSON nested more than {} deep", kMaxJsonDepth));
    return true;
  };
  const nlohmann::json tick = nlohmann::json::parse(line, shallow, false);
  if (!tick.is_object())
    throw hf::Error(R"(expected one tick as a JSON object, like {"name": [item, item]})");
  for (const auto& entry : tick.items()) {
    if (entry.key() == "@now") continue;
    const auto input = std::ranges::find(program.inputs, entry.key(), &InputStream::name);
    if (input == program.inputs.end())
      throw hf::Error(fmt::format("the program has no input `{}`", entry.key()));
    if (!entry.value().is_array())
      throw hf::Error(fmt::format("expected an array of items for `{}`", entry.key()));
    const hf::Shape shape = interp::shape_of(program.types, input->type);
    for (const nlohmann::json& item : entry.value()) {
      const std::string encoded = hf::from_json(shape, item.dump());
      std::string_view bytes = encoded;
      workload[static_cast<size_t>(input - program.inputs.begin())].push_back(
          interp::decode(program.types, input->type, bytes));
    }
  }
}

}  // namespace

Workload read_workload(const Program& program, const std::string& path, std::string_view text) {
  Workload workload(program.inputs.size());
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    try {
      if (line.find_first_not_of(" \t\r") != std::string_view::npos)
        read_tick(program, line, workload);
    } catch (const hf::Error& error) {
      throw hf::Error(fmt::format("{}:{}: {}", path, number, error.what()));
    }
  }
  return workload;
}

}  // namespace hfc::simulation
