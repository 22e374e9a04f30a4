#include "compiler/syntax/format.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "compiler/support/utf8.h"
#include "compiler/syntax/lexemes.h"
#include "compiler/syntax/parse.h"

namespace hfc {
namespace {

constexpr size_t kIndentStep = 4;

using Role = Lexeme::Role;

// Whether the two would be read as other tokens if nothing stood between them.
bool would_fuse(const Lexeme& left, const Lexeme& right) {
  const char first = right.text.front();
  if (first == '&' || first == '|') return left.text == std::string_view(&first, 1);
  if (first == '.') {
    const bool number = std::isdigit(static_cast<unsigned char>(left.text.front())) != 0;
    return left.text.back() == '.' ||
           (number && !right.text.starts_with("..") && right.text != ".");
  }
  return first == '=' && left.text == "..";
}

class Layout {
 public:
  explicit Layout(std::vector<Lexeme> lexemes)
      : lexemes_(std::move(lexemes)), line_indents_(lexemes_.size()), offsets_(lexemes_.size()) {}

  std::string write() {
    for (size_t i = 0; i < lexemes_.size(); ++i) {
      const Lexeme& lexeme = lexemes_[i];
      if (i != 0 && lexeme.lines_before != 0) {
        start_line(i);
      } else if (i != 0) {
        text_.append(spaces_between(lexemes_[i - 1], lexeme), ' ');
      }
      line_indents_[i] = indent_;
      offsets_[i] = text_.size();
      const bool to_line_end = lexeme.text.starts_with("//");
      text_.append(lexeme.text, 0,
                   to_line_end ? lexeme.text.find_last_not_of(" \t") + 1 : lexeme.text.size());
      if (lexeme.role == Role::Opens) open_.push_back(line_indents_[lexeme.head.value_or(i)]);
      if (lexeme.role == Role::Closes) open_.pop_back();
      if (lexeme.role != Role::Comment) last_code_ = &lexeme;
    }
    return lexemes_.empty() ? "" : text_ + "\n";
  }

 private:
  static size_t spaces_between(const Lexeme& left, const Lexeme& right) {
    // Comments are often lined up by hand.
    if (right.role == Role::Comment)
      return std::max<size_t>(right.spaces_before, left.role == Role::Opens ? 0 : 1);
    if (left.role == Role::Comment) return right.role == Role::Closes && right.glues_left ? 0 : 1;
    const bool empty = left.role == Role::Opens && right.role == Role::Closes;
    const bool listed = (left.text == "," || (left.text == ":" && !left.unfinished)) &&
                        right.role != Role::Closes && right.text != "|" && right.text != ">";
    const bool glued = (left.glues_right || right.glues_left || empty) && !listed;
    return glued && !would_fuse(left, right) ? 0 : 1;
  }

  void start_line(size_t at) {
    const Lexeme& lexeme = lexemes_[at];
    const bool at_edge = lexemes_[at - 1].role == Role::Opens || lexeme.role == Role::Closes;
    text_.append(lexeme.lines_before > 1 && !at_edge ? 2 : 1, '\n');
    // A comment is indented like the code after it.
    next_code_ = std::max(next_code_, at);
    while (next_code_ + 1 < lexemes_.size() && lexemes_[next_code_].role == Role::Comment)
      ++next_code_;
    const bool goes_on =
        lexemes_[next_code_].continues || (last_code_ != nullptr && last_code_->unfinished);
    const size_t steps = lexemes_[next_code_].inside_clause ? 2 : goes_on ? 1 : 0;
    const size_t inside = open_.empty() ? 0 : open_.back() + kIndentStep;
    indent_ = lexeme.role == Role::Closes ? open_.back() : inside + steps * kIndentStep;
    if (const std::optional<size_t> above = lexemes_[next_code_].under; above && *above < at)
      indent_ = column_of(*above);
    text_.append(indent_, ' ');
  }

  size_t column_of(size_t lexeme) const {
    const std::string_view before = std::string_view(text_).substr(0, offsets_[lexeme]);
    return decode_utf8(before.substr(before.rfind('\n') + 1)).size();
  }

  std::vector<Lexeme> lexemes_;
  std::vector<size_t> line_indents_;  // For each lexeme, of the line that it is on.
  std::vector<size_t> offsets_;       // For each lexeme, in `text_`.
  std::vector<size_t> open_;          // For each open bracket, the indent of its closing line.
  const Lexeme* last_code_ = nullptr;
  size_t next_code_ = 0;
  size_t indent_ = 0;
  std::string text_;
};

}  // namespace

std::optional<std::string> format_source(std::string_view text, FileId file,
                                         Diagnostics& diagnostics) {
  const size_t before = diagnostics.all().size();
  parse_file(text, file, diagnostics);
  if (diagnostics.all().size() != before) return std::nullopt;
  return Layout(lexemes_of(without_byte_order_mark(text))).write();
}

}  // namespace hfc
