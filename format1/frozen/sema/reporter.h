// How sema reports. The first error ends the work: no program with one has saved any state.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "format1/frozen/sema/diagnostic_kinds.h"
#include "format1/frozen/sema/sema.h"

namespace frozen::sema {

inline constexpr FileId kMainFile{0};

// A use of a flow or function whose body is being checked for it.
struct Site {
  std::string name;
  SourceRange range;
  const Site* outer;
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
  explicit Reporter(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void report(DiagnosticKind kind, SourceRange range, std::string message);
  [[noreturn]] void too_large(SourceRange range, std::string message);
  size_t error_count() const { return errors_; }
  bool failed() const { return errors_ != 0; }

  const Site* site() const { return site_; }
  const Site* new_site(std::string name, SourceRange range) {
    return &sites_.emplace_back(Site{std::move(name), range, site_});
  }
  [[nodiscard]] Override<const Site*> within(const Site* site) { return {site_, site}; }

 private:
  Diagnostics& diagnostics_;
  std::deque<Site> sites_;
  const Site* site_ = nullptr;
  size_t errors_ = 0;
};

// "1 port", "2 ports".
std::string count_of(size_t count, std::string_view noun);
// "`a`, `b` and `c`", cut short if there are many.
std::string list_of(const std::vector<std::string>& names, std::string_view open = "`",
                    std::string_view close = "`");

}  // namespace frozen::sema
