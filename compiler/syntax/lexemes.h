// A file's tokens and comments, each with what its place in the grammar means for its layout.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hfc {

struct Lexeme {
  enum class Role : unsigned char { Plain, Opens, Closes, Comment };

  std::string text;
  Role role = Role::Plain;
  size_t lines_before = 0;   // Line breaks since the previous lexeme.
  size_t spaces_before = 0;  // If there were none.
  bool glues_left = false;   // No space before it.
  bool glues_right = false;
  bool continues = false;   // A line that starts with it goes on from the line before.
  bool unfinished = false;  // A line that ends with it goes on in the next.
  // In a query's clause, and not in brackets: a line that starts with it is indented once more.
  bool inside_clause = false;
  // Of the brace after a head such as `if ...`: the index of the head's first lexeme.
  std::optional<size_t> head = {};
  // Of a pipeline's arrow that its author put right under the first: the index of that one.
  std::optional<size_t> under = {};
};

// `text` has no syntax error.
std::vector<Lexeme> lexemes_of(std::string_view text);

}  // namespace hfc
