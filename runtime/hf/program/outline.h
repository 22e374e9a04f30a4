// What the compiler knows of a program's operators and stores, for --upgrade, --serve and the
// formats that can leave columns unread. A program holds it as text, which no checkpoint does.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hf::host {

struct Outline {
  // As in compiler/analysis/derivation.h.
  enum class Derives : uint8_t { FromHistory, FromUnloggedTables, FromTables };
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Operator {
    std::string title, pipeline, place;
    uint32_t line = 0;
    std::string text = {};  // Of that line. Only the first operator there has it.
    std::vector<uint32_t> feeders = {}, params = {};
    uint32_t input = kNone;  // That it reads.
    bool takes_deletions = false;
  };
  struct Store {
    std::string identity;
    uint32_t owner = 0;
    Derives derives = Derives::FromHistory;
  };
  struct Output {
    std::string identity = {}, verdict = {};
    uint32_t sink = kNone;
    Derives derives = Derives::FromHistory;
  };

  static Outline parse(std::string_view text);
  std::string text() const;

  std::vector<Operator> operators;
  std::vector<Store> stores;
  std::vector<Output> outputs;                       // Parallel to the Definition's.
  std::vector<std::vector<uint32_t>> unread_fields;  // Of each input that is a record.
};

}  // namespace hf::host
