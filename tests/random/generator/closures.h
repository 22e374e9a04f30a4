// Random closures between any two item types. Every value can be read as some small integers, and
// made from some, so any stream can be adapted to any operator.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/types.h"

namespace hfc::random {

// Never roll twice in one argument list: compilers differ in the order of evaluation.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int below(size_t bound) { return static_cast<int>(engine_() % bound); }
  int between(int low, int high) { return low + below(high - low + 1); }
  bool percent(int chance) { return below(100) < chance; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  std::string text(std::initializer_list<const char*> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

// An item's type. The one struct is Row, and the one enum Event; see source_of().
struct Ty {
  TypeKind kind = TypeKind::I64;
  std::vector<Ty> parts = {};

  std::string spell() const;
  bool is_pair() const { return kind == TypeKind::Tuple && parts.size() == 2; }
  bool is_lattice() const;
  friend bool operator==(const Ty&, const Ty&) = default;
};

inline Ty integer() { return {}; }
inline Ty tuple(std::vector<Ty> parts) { return {TypeKind::Tuple, std::move(parts)}; }
inline Ty of(TypeKind kind, Ty part = {}) { return {kind, {std::move(part)}}; }
inline Ty integer_pair() { return tuple({{}, {}}); }

Ty random_key_type(Dice& dice);
Ty random_plain_type(Dice& dice);
Ty random_lattice_type(Dice& dice);

// The inside of a closure over items of one type.
class Scope {
 public:
  Scope(Dice& dice, const Ty& item);

  // Replaces, each time anew: $p with the parameter's pattern, $v with an integer read from the
  // item, $n with a small one computed from those, $c with a condition, $k with a constant, and $d
  // with a digest of the whole item.
  std::string fill(std::string_view text);
  // An expression of this type, with finitely many values if the item has.
  std::string make(const Ty& type);

 private:
  std::string bind(const Ty& type);
  void read(const Ty& type, const std::string& value);
  std::string hole(char letter);

  Dice& dice_;
  std::vector<std::string> integers_;
  char next_name_ = 'a';
  std::string pattern_;
};

}  // namespace hfc::random
