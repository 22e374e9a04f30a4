// How sema reports: once for each mistake however often its code is expanded, and with the use
// that led there.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/sema/diagnostic_kinds.h"
#include "compiler/sema/sema.h"

namespace hfc::sema {

inline constexpr FileId kMainFile{0};

// A use of a flow or function whose body is being checked for it.
struct UseSite {
  std::string name;
  SourceRange range;
  const UseSite* outer;
};

// Thrown once an error is reported after which there is no point in going on.
struct Abandoned {};

// Gives a variable another value for as long as it lives.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = saved_; }

 private:
  T& variable_;
  T saved_;
};

class Reporter {
 public:
  Reporter(Diagnostics& diagnostics, SourceIndex* index)
      : diagnostics_(diagnostics), index_(index) {}

  Diagnostic& report(DiagnosticKind kind, SourceRange range, std::string message);
  [[noreturn]] void too_large(SourceRange range, std::string message);
  size_t error_count() const { return errors_; }
  bool failed() const { return errors_ != 0; }
  void refer(SourceRange use, SourceRange definition);
  void name_stream(SourceRange name, NodeId node);
  // Null unless an editor wants to know about this place.
  SourceIndex* index_for(SourceRange at) const { return at.file == kMainFile ? index_ : nullptr; }
  // Whether a function or flow has been named by code that was checked.
  void mark_used(SourceRange definition) { used_.insert(definition); }
  bool is_used(SourceRange definition) const { return used_.contains(definition); }

  const UseSite* site() const { return site_; }
  const UseSite* new_site(std::string name, SourceRange range) {
    return &sites_.emplace_back(UseSite{std::move(name), range, site_});
  }
  [[nodiscard]] Override<const UseSite*> within(const UseSite* site) { return {site_, site}; }

 private:
  Diagnostics& diagnostics_;
  SourceIndex* index_;
  std::deque<UseSite> sites_;
  const UseSite* site_ = nullptr;
  std::set<std::pair<SourceRange, std::string>> seen_;
  std::set<SourceRange> used_;
  Diagnostic repeated_{};
  size_t errors_ = 0;
};

// "did you mean `x`?", if one of the candidates is near enough; else `otherwise`.
std::string suggest(std::string_view name, const std::vector<std::string>& candidates,
                    std::string otherwise = "");
// "1 port", "2 ports".
std::string count_of(size_t count, std::string_view noun);
// "`a`, `b` and `c`", cut short if there are many.
std::string list_of(const std::vector<std::string>& names, std::string_view open = "`",
                    std::string_view close = "`");

}  // namespace hfc::sema
