// Guesses a type for each JSON value, and merges the guesses.
#include <algorithm>
#include <utility>

#include "compiler/infer/guess.h"
#include "hf/formats/json/json_document.h"
#include "hf/formats/json/json_parser.h"
#include "hf/formats/text/unicode.h"
#include "hf/values/date.h"
#include "hf/values/text.h"

namespace hf::io {
namespace {

using Form = Guess::Form;

constexpr size_t kLongestTuple = 32, kMostKeys = 1000;

void merge_guess(Guess& into, Guess other);

void make_list(Guess& array) {
  Guess item;
  for (Guess& part : array.parts) merge_guess(item, std::move(part));
  array.form = Form::List;
  array.parts = {std::move(item)};
}

void merge_records(Guess& into, Guess other) {
  std::vector<bool> matched(into.parts.size());
  for (size_t i = 0; i < other.parts.size(); ++i) {
    const bool in_place = i < into.labels.size() && into.labels[i] == other.labels[i];
    const size_t at = in_place
                          ? i
                          : std::find(into.labels.begin(), into.labels.end(), other.labels[i]) -
                                into.labels.begin();
    if (at == into.labels.size()) {
      into.labels.push_back(other.labels[i]);
      into.parts.push_back({Form::Nothing, true});
    }
    if (at < matched.size()) matched[at] = true;
    merge_guess(into.parts[at], std::move(other.parts[i]));
  }
  for (size_t i = 0; i < matched.size(); ++i) into.parts[i].optional |= !matched[i];
  if (into.parts.size() > kMostKeys) into = {Form::Mixed};
}

void merge_guess(Guess& into, Guess other) {
  into.optional = other.optional = into.optional || other.optional;
  const auto both = [&](Form first, Form last) {
    return std::min(into.form, other.form) >= first && std::max(into.form, other.form) <= last;
  };
  if (other.form == Form::Nothing) return;
  if (into.form == Form::Nothing) {
    into = std::move(other);
  } else if (both(Form::Tuple, Form::List)) {
    if (into.form != other.form || into.parts.size() != other.parts.size()) {
      make_list(into);
      make_list(other);
    }
    for (size_t i = 0; i < into.parts.size(); ++i)
      merge_guess(into.parts[i], std::move(other.parts[i]));
  } else if (both(Form::Record, Form::Record)) {
    merge_records(into, std::move(other));
  } else if (into.form != other.form) {
    into = {both(Form::Integer, Form::WideInteger) ? Form::WideInteger
            : both(Form::Integer, Form::Float)     ? Form::Float
            : both(Form::Date, Form::Timestamp)    ? Form::Timestamp
            : both(Form::Date, Form::Text)         ? Form::Text
                                                   : Form::Mixed,
            into.optional};
  }
}

Guess guess_value(JsonParser& parser) {
  Guess guess;
  const char first = parser.peek();
  if (first == '"') {
    const std::string_view word = parser.string();
    guess.form = parse_date(word).has_value()  ? Form::Date
                 : text::parse_timestamp(word) ? Form::Timestamp
                                               : Form::Text;
  } else if (first == '[') {
    guess.form = Form::Tuple;
    parser.array([&] {
      guess.parts.push_back(guess_value(parser));
      if (guess.form == Form::List || guess.parts.size() > kLongestTuple) make_list(guess);
    });
  } else if (first == '{') {
    guess.form = Form::Record;
    parser.object([&](std::string_view key) {
      if (guess.parts.size() > kMostKeys) return void(parser.skip());
      guess.labels.emplace_back(key);
      guess.parts.push_back(guess_value(parser));
    });
    if (guess.parts.size() > kMostKeys) guess = {Form::Mixed};
  } else if (const std::string_view word = parser.skip(); word == "null") {
    guess.optional = true;
  } else {
    guess.form = word == "true" || word == "false"                    ? Form::Bool
                 : text::parse_signed(word)                           ? Form::Integer
                 : text::parse_unsigned(word)                         ? Form::Unsigned
                 : is_wide_integer(word)                              ? Form::WideInteger
                 : word.find_first_not_of("-0123456789") == word.npos ? Form::Mixed
                                                                      : Form::Float;
  }
  return guess;
}

bool has_mixed(const Guess& guess) {
  return guess.form == Form::Mixed ||
         std::any_of(guess.parts.begin(), guess.parts.end(), has_mixed);
}

// Inside a row, an array whose items are alike is a list, even if its length never varied.
void prefer_lists(Guess& guess) {
  for (Guess& part : guess.parts) {
    if (part.form == Form::Tuple) {
      Guess list = part;
      make_list(list);
      if (!has_mixed(list)) part = std::move(list);
    }
    prefer_lists(part);
  }
}

bool holds_document(TextBuffer& text, const ReadSettings& settings) {
  const auto is_row = [](std::string_view array) {
    return trim(array.substr(1)).find_first_of("[{") != 0;
  };
  for (;; text.fill()) {
    if (const auto known = is_json_document(text, settings.row_limit, is_row)) return *known;
  }
}

Guess guess_json_document(TextBuffer& text, const ReadSettings& settings) {
  Guess guess;
  Conventions conventions;
  for (JsonDocument document(text, settings.row_limit);;) {
    const std::string_view row = document.next_row();
    if (row.empty() && text.complete()) break;
    if (row.empty()) {
      text.fill();
      continue;
    }
    try {
      JsonParser parser(row, conventions);
      merge_guess(guess, guess_value(parser));
      parser.finish();
    } catch (const JsonError& error) {
      text.consume(error.offset);
      throw Error(BadRow{text.name(), text.line(), 1, error.what()}.message("error"));
    }
    text.consume(row.size());
    document.pass_row();
  }
  prefer_lists(guess);
  return guess;
}

}  // namespace

Guess guess_json_lines(TextBuffer& text, const ReadSettings& settings) {
  if (holds_document(text, settings)) return guess_json_document(text, settings);
  Guess guess;
  Conventions conventions;
  for (size_t rows = 0; text.stream().stored() || rows < kRowsOfPipe;) {
    const size_t end = text.pending().find('\n');
    if (end == std::string_view::npos) {
      if (await_text(text, settings)) continue;
      break;
    }
    try {
      if (const std::string_view line = text.pending().substr(0, end);
          !trim(line).empty() && !settings.dialect.is_comment(line)) {
        JsonParser parser(line, conventions);
        merge_guess(guess, guess_value(parser));
        parser.finish();
        ++rows;
      }
    } catch (const JsonError& error) {
      throw Error(
          BadRow{text.name(), text.line(), error.offset + 1, error.what()}.message("error"));
    }
    text.consume(end + 1, 1);
  }
  prefer_lists(guess);
  return guess;
}

}  // namespace hf::io
