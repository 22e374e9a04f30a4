// What a running flow reports about itself: --stats, cycles that do not settle, items with
// nowhere to go, and counts that end below zero.
#pragma once

#include "hf/host/flow.h"
#include "hf/state/array.h"
#include "hf/values/error.h"

namespace hf {

// Charges time to operators, if the host wants statistics.
class Profile {
 public:
  Profile(const Host& host, size_t operators);

  // Until it ends, time goes to this operator, and not to the one that called it.
  class Scope {
   public:
    Scope(Profile& profile, size_t index) : profile_(profile) {
      if (profile.enabled_) [[unlikely]]
        outer_ = profile.switch_to(index);
    }
    Scope(const Scope&) = delete;
    ~Scope() {
      if (profile_.enabled_) [[unlikely]]
        profile_.switch_to(outer_);
    }

   private:
    Profile& profile_;
    size_t outer_ = 0;
  };

  struct Operator {
    Site site;
    const char* name;
  };
  // Each has one entry per operator.
  std::vector<OperatorStats> report(const Operator* operators, const u64* items,
                                    const u64* bytes) const;

 private:
  size_t switch_to(size_t index);

  bool enabled_;
  Array<u64> nanos_;  // The last is for time outside all operators.
  size_t current_;
  u64 since_ = 0;
};

// Counts the rounds of a cycle, and throws when there are more than the host allows.
class Rounds {
 public:
  Rounds(const Host& host, Site site) : limit_(host.max_rounds()), site_(site) {}

  bool again(bool pending) {
    if (pending) check(++round_);
    return pending;
  }
  bool has_limit() const { return limit_ != UINT64_MAX; }
  // A round in which values were held back is one that the program as written would not have.
  void spare(bool held_back) { limit_ += held_back; }

 protected:
  void check(u64 round) const {
    if (round > limit_) fail_to_settle();
  }

 private:
  [[noreturn]] void fail_to_settle() const;

  u64 limit_, round_ = 0;
  Site site_;
};

[[noreturn]] void fail_partition(Site site, i64 port);

// The warning of integrate() and timeline(), with an encoded item as the example.
void warn_negative(Host& host, Site site, const Shape& shape, std::string_view item, i64 sum);

// Gives that warning once.
class NegativeSums {
 public:
  NegativeSums(Host& host, Site site) : host_(host), site_(site) {}

  template <class T>
  void operator()(const T& item, i64 sum) {
    if (sum >= 0 || std::exchange(warned_, true)) return;
    Bytes encoded;
    hf::encode(encoded, item);
    warn_negative(host_, site_, shape_of<T>(), encoded.view(), sum);
  }

 private:
  Host& host_;
  Site site_;
  bool warned_ = false;
};

}  // namespace hf
