// The interpreter's one representation of every value. It carries no type; the IR has those.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace hfc::interp {

// Holds every integer type, and every sum or difference of two.
__extension__ using Wide = __int128;

class Value;
using Items = std::vector<Value>;

// A number, a text or a list, laid out so that comparing two values of one type gives the
// language's total order:
//
//   bool, char, integers, times   an integer (times in nanoseconds)
//   Date, Decimal                 an integer: days, or units of its last place
//   Json                          its text, which for null is empty
//   tuple, struct, Vec            a list
//   Option                        a list of none or one
//   enum                          [variant, payload]
//   Set, Map                      a sorted list of items, or of [key, value]
//   Reverse                       a list of one, marked to compare the other way
//   lattices                      what they reveal
//
// Copies are cheap: texts and lists are shared until one is edited. It is also a value as the
// runtime's stores need one (hf/values/generic.h), though it cannot be encoded without its type.
class Value {
 public:
  enum class Kind : uint8_t { List, Integer, LargeInteger, HugeInteger, Real, Text };

  Value() = default;  // The empty list, and so also () and None.
  static Value integer(Wide number);
  static Value boolean(bool truth) { return integer(truth ? 1 : 0); }
  static Value real(double number);  // Keeps one zero and one NaN.
  static Value text(std::string text);
  static Value list(Items items);
  static Value set(Items items);
  static Value map(Items pairs);  // A key's last value wins.
  static Value some(Value value) { return list({std::move(value)}); }
  static Value reversed(Value value);
  static Value pair(Value a, Value b) { return list({std::move(a), std::move(b)}); }

  Kind kind() const { return kind_; }
  Wide integer() const {
    if (kind_ == Kind::HugeInteger) return *static_cast<const Wide*>(shared_.get());
    return kind_ == Kind::Integer ? Wide{bits_} : Wide{uint64_t(bits_)};
  }
  int64_t i64() const { return bits_; }
  bool truth() const { return bits_ != 0; }
  double real() const;
  const std::string& text() const { return *static_cast<const std::string*>(shared_.get()); }
  const Items& items() const;
  const Value& operator[](size_t index) const { return items()[index]; }
  size_t size() const { return items().size(); }
  bool empty() const { return items().empty(); }
  Items& edit();

  friend std::strong_ordering operator<=>(const Value& a, const Value& b) {
    return a.compare(b) <=> 0;
  }
  friend bool operator==(const Value& a, const Value& b) { return a.compare(b) == 0; }

  bool equals(const Value& other) const { return compare(other) == 0; }
  int compare(const Value& other) const;
  uint64_t hash_onto(uint64_t seed) const;

 private:
  Kind kind_ = Kind::List;
  int64_t bits_ = 0;
  std::shared_ptr<void> shared_;
};

// Where `key` is among a Map's pairs, or where it would go.
struct Slot {
  size_t index;
  bool found;
};
Slot find_key(const Value& map, const Value& key);
Slot find_member(const Value& set, const Value& item);

Items sorted(Items items);

}  // namespace hfc::interp
