// Spells a guess as .hf declarations.
#include <poll.h>

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/infer/guess.h"
#include "compiler/infer/infer.h"
#include "hf/formats/table_rows.h"
#include "hf/formats/text/unicode.h"
#include "hf/values/decimal.h"
#include "hf/values/error.h"

namespace hf::io {
namespace {

// In snake case. It folds to the same as `label`, unless that has letters beyond Latin-1.
std::string identifier_for(std::string_view label) {
  if (label == kDiff) return std::string(label);
  std::string name;
  bool gap = false, after_lower = false;
  for (std::string_view rest = label; !rest.empty();) {
    const std::string_view before = rest;
    const char32_t c = take_character(rest);
    const std::string letter = fold_name(before.substr(0, before.size() - rest.size()));
    if (letter.size() != 1) {
      gap = true;
      continue;
    }
    if (!name.empty() && (gap || (after_lower && c >= 'A' && c <= 'Z'))) name += '_';
    name += letter;
    gap = false;
    after_lower = c >= 'a' && c <= 'z';
  }
  return !name.empty() && name[0] <= '9' ? "_" + name : name;
}

std::string camel_case(std::string_view snake) {
  std::string name;
  for (size_t i = 0; i < snake.size(); ++i) {
    const bool initial = (i == 0 || snake[i - 1] == '_') && snake[i] >= 'a';
    if (snake[i] != '_') name += initial ? static_cast<char>(snake[i] - 'a' + 'A') : snake[i];
  }
  return name;
}

class Declarations {
 public:
  // `name` is for a struct.
  std::string type_of(const Guess& guess, const std::string& name) {
    if (!guess.advice.empty()) advice_.append("// ").append(guess.advice) += '\n';
    const std::string type = required_type_of(guess, name);
    return guess.optional ? "Option<" + type + ">" : type;
  }

  std::string text() const { return advice_ + structs_; }

 private:
  std::string required_type_of(const Guess& guess, const std::string& name) {
    using enum Guess::Form;
    static constexpr const char* kScalars[] = {"String",         "bool",  "i64",  "u64",
                                               "Decimal<38, 0>", "f64",   "Date", "Timestamp",
                                               "Duration",       "String"};
    if (!guess.declared.empty()) return guess.declared;
    if (guess.form <= Text) return kScalars[static_cast<size_t>(guess.form)];
    if (guess.form == Record) return declare_struct(guess, name);
    if (guess.form == Mixed) return "Json";
    std::string parts;
    for (const Guess& part : guess.parts)
      parts.append(parts.empty() ? "" : ", ").append(type_of(part, name));
    return guess.form == List ? "Vec<" + parts + ">"
                              : "(" + parts + (guess.parts.size() == 1 ? ",)" : ")");
  }

  std::string declare_struct(const Guess& record, const std::string& wanted) {
    std::string name = wanted;
    for (int n = 2; !names_.insert(name).second; ++n) name = wanted + std::to_string(n);
    std::multiset<std::string> folded;
    for (const std::string& label : record.labels) folded.insert(fold_name(label));
    std::string text = "struct " + name + " {\n";
    for (size_t i = 0; i < record.parts.size(); ++i) {
      const std::string& label = record.labels[i];
      const std::string field = identifier_for(label);
      const bool nameable = !field.empty() && fold_name(field) == fold_name(label) &&
                            folded.count(fold_name(label)) == 1;
      if (nameable) {
        const std::string type = type_of(record.parts[i], name + camel_case(field));
        text.append("    ").append(field).append(": ").append(type).append(",\n");
      } else {
        text.append("    // Left out: ").append(excerpt(label));
        text += ", which gives no field name of its own.\n";
      }
    }
    structs_.append(text).append("}\n\n");
    return name;
  }

  std::set<std::string> names_;
  std::string advice_, structs_;
};

// A struct cannot read a header that is not in Latin letters, but a tuple can.
void fall_back_on_positions(Guess& guess, const std::string& name) {
  const auto foreign = [](const std::string& label) { return !is_ascii(fold_name(label)); };
  if (std::none_of(guess.labels.begin(), guess.labels.end(), foreign) || guess.parts.size() > 32)
    return;
  guess.form = Guess::Form::Tuple;
  guess.advice = "The header has names that no field can have; run with --header " + name + "=yes";
}

Guess guess_of(const Shape& shape) {
  using enum Guess::Form;
  if (shape.kind == Kind::Option) {
    Guess inner = guess_of(shape.parts[0]);
    inner.optional = true;
    return inner;
  }
  if (shape.kind != Kind::Struct && shape.kind != Kind::Vec) return {.declared = spell(shape)};
  Guess guess = {.form = shape.kind == Kind::Vec ? List : Record, .labels = shape.labels};
  for (const Shape& part : shape.parts) guess.parts.push_back(guess_of(part));
  return guess;
}

std::string declarations_of(const Guess& guess, const std::string& input) {
  Declarations declarations;
  const std::string type = declarations.type_of(guess, camel_case(input) + "Row");
  return declarations.text() + "input " + input + ": " + type + ";\n";
}

}  // namespace

std::string input_name_for(std::string_view path) {
  constexpr std::string_view kTaken =
      " abstract aggregate as async await become box break const continue crate do dyn else enum "
      "extern false final flow fn for if impl in "
      "input let loop macro match mod move mut output override param part priv pub ref return self "
      "static struct super trait true try type typeof "
      "unsafe unsized use virtual where while yield ";
  path.remove_prefix(path.rfind('/') + 1);
  const std::string name = identifier_for(path.substr(0, path.find('.')));
  if (name.empty() || name[0] == '_') return "rows";
  return kTaken.find(" " + name + " ") == kTaken.npos ? name : name + "_rows";
}

std::string declare_table(const Shape& rows, const std::string& name) {
  Declarations declarations;
  const std::string type = declarations.type_of(guess_of(rows), camel_case(name) + "Row");
  std::string key;
  for (const uint32_t field : rows.key)
    key += (key.empty() ? "" : ", ") + identifier_for(rows.labels[field]);
  const std::string attribute = !key.empty()                          ? "#[key(" + key + ")]\n"
                                : rows.table == Shape::Table::Changes ? "#[deletions]\n"
                                                                      : "";
  return declarations.text() + attribute + "table " + name + ": " + type + ";\n";
}

std::string infer_table(Stream json_lines, const std::string& name) {
  TextBuffer text(std::move(json_lines), name);
  ReadSettings settings;
  settings.name = name;
  while (text.pending().empty() && await_text(text, settings)) {
  }
  if (text.pending().empty()) throw Error(name + ": error: there are no rows to infer a type from");
  Declarations declarations;
  const std::string type =
      declarations.type_of(guess_json_lines(text, settings), camel_case(name) + "Row");
  return declarations.text() + "table " + name + ": " + type + ";\n";
}

std::string declare_input(const Shape& rows, const std::string& path) {
  return declarations_of(guess_of(rows), input_name_for(path));
}

bool is_wide_integer(std::string_view text) {
  text.remove_prefix(text.starts_with('-'));
  return !text.empty() && text.size() <= decimal::kMostDigits &&
         text.find_first_not_of("0123456789") == text.npos;
}

bool await_text(TextBuffer& text, const ReadSettings& settings) {
  if (text.pending().size() > settings.row_limit) {
    throw Error(BadRow{text.name(), text.line(), 1,
                       "the row is longer than the limit, or has an unclosed quote"}
                    .message("error"));
  }
  while (!text.complete()) {
    if (text.fill()) return true;
    pollfd readable{text.stream().descriptor(), POLLIN, 0};
    poll(&readable, 1, -1);
  }
  return false;
}

std::string infer_source(Stream stream, const std::string& path, const ReadSettings& given) {
  ReadSettings settings = given;
  settings.name = input_name_for(path);
  if (settings.format == Format::Unknown) settings.format = format_of_path(path);
  TextBuffer text(std::move(stream), path == "-" ? "<stdin>" : path, settings.encoding);
  constexpr size_t kSampleBytes = 1 << 16;
  while (text.pending().size() < kSampleBytes && await_text(text, settings)) {
  }
  std::string_view start = trim(text.pending());
  while (settings.dialect.is_comment(start))
    start = trim(start.substr(std::min(start.find('\n'), start.size())));
  if (start.empty()) throw Error(text.name() + ": error: there are no rows to infer a type from");

  const bool json = settings.format == Format::JsonLines ||
                    (settings.format == Format::Unknown && (start[0] == '{' || start[0] == '['));
  Guess guess = json ? guess_json_lines(text, settings) : guess_csv(text, settings);
  if (!json) fall_back_on_positions(guess, settings.name);
  return declarations_of(guess, settings.name);
}

}  // namespace hf::io
