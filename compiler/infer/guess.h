// A type as far as the values seen so far reveal it.
#pragma once

#include <string>
#include <vector>

#include "hf/formats/formats.h"
#include "hf/formats/text/text_buffer.h"

namespace hf::io {

struct Guess {
  // clang-format off
  enum class Form {
    Nothing, Bool, Integer, Unsigned, WideInteger, Float, Date, Timestamp, Duration, Text, Tuple,
    List, Record, Mixed,
  };
  // clang-format on

  Form form = Form::Nothing;
  bool optional = false;
  std::vector<Guess> parts = {};
  std::vector<std::string> labels = {};  // Of a record, as the file spells them.
  std::string advice = {};               // An option that the reader will need, and why.
  std::string declared = {};             // The type, if the file names it.
};

// Each takes all of a stored text, and the first rows of one that may never end.
Guess guess_csv(TextBuffer& text, const ReadSettings& settings);
Guess guess_json_lines(TextBuffer& text, const ReadSettings& settings);

// Whether it is a whole number that a Decimal<38, 0> holds.
bool is_wide_integer(std::string_view text);

constexpr size_t kRowsOfPipe = 100'000;

// Waits for more text. False at the end.
bool await_text(TextBuffer& text, const ReadSettings& settings);

}  // namespace hf::io
