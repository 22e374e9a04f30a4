// A side of a join (hf/state/join_sides.h) that is told at run time how to keep its rows, so that
// one instance of a join serves all plans.
#pragma once

#include "compiler/plan_interp/rows.h"
#include "hf/state/join_sides.h"

namespace hfc::plan_interp {

class AnyRows : public hf::CountedRows<Value, hf::kMultiset> {
 public:
  void keep_as(const plan::Store& store) {
    stores_ = store.lifetime != plan::Lifetime::Passing;
    distinct_ = store.distinct;
  }

  void apply(hf::List& list, const Value& value, int64_t diff, hf::Site site, const auto& changed) {
    if (!stores_) return changed(diff);
    const int64_t before = adjust(list, value, diff, site);
    if (const int64_t change = visible(before + diff) - visible(before); change != 0)
      changed(change);
  }
  void for_each(hf::List list, const auto& visit) const {
    CountedRows::for_each(list, [&](const Value& row, int64_t sum) { visit(row, visible(sum)); });
  }
  static bool may_be_negative() { return true; }

 private:
  int64_t visible(int64_t sum) const {
    return distinct_ ? hf::visible<hf::kSet>(sum) : hf::visible<hf::kMultiset>(sum);
  }

  bool stores_ = true, distinct_ = false;
};

}  // namespace hfc::plan_interp
