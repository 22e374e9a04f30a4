#include "compiler/analysis/closures/band.h"

#include <llvm/ADT/STLExtras.h>

namespace hfc {
namespace {

struct AtMost {
  TermId low, high;
};

class BandFinder {
 public:
  BandFinder(Terms& terms, const Columns& input_of) : terms_(terms), input_of_(input_of) {}

  std::optional<Band> find(const std::vector<TermId>& conditions) {
    Band band;
    size_t used = 0;
    bool read_elsewhere[2] = {};
    for (const TermId condition : conditions) {
      const std::vector<AtMost> implied = inequalities(condition);
      const size_t before = used;
      for (const AtMost each : implied) used += use(band, each) ? 1 : 0;
      if (implied.size() == 1 && used > before) continue;
      for (const uint32_t column : parameters_of(terms_, condition)) {
        if (input_of_[column] != kInBothInputs) read_elsewhere[input_of_[column]] = true;
      }
    }
    for (const size_t input : {0, 1})
      band.is_threshold[input] = used == 1 && !read_elsewhere[input];
    return used == 0 ? std::nullopt : std::optional(band);
  }

 private:
  // The one input whose own columns a term reads, if it can be computed apart from its closure.
  std::optional<uint32_t> input_of(TermId term) const {
    const Columns inputs = pick(input_of_, parameters_of(terms_, term));
    const bool fits = llvm::is_splat(inputs) && inputs[0] != kInBothInputs && terms_[term].type &&
                      terms_[term].spellable && !has_kind(terms_, term, TermKind::Call);
    return fits ? std::optional(inputs[0]) : std::nullopt;
  }

  bool use(Band& band, AtMost inequality) const {
    const std::optional<uint32_t> low = input_of(inequality.low), high = input_of(inequality.high);
    if (!low || !high || low == high || band.low[*low]) return false;
    band.low[*low] = inequality.low;
    band.high[*high] = inequality.high;
    return true;
  }

  bool is_exact_difference(TermId id) const {
    const Term& term = terms_[id];
    if (!term.is(Builtin::Sub) || input_of(id)) return false;
    const TypeKind kind = terms_.program().types.kind(term.type);
    return is_integer(kind) || kind == TypeKind::Duration;
  }
  // For the difference x - y: y + amount, which has the type of x.
  TermId shifted(TermId y, TermId amount) {
    return terms_.apply(Builtin::Add, terms_[y].type, {y, amount});
  }

  std::vector<AtMost> at_most(TermId a, TermId b) {
    const std::vector<TermId>& left = terms_[a].args;
    const std::vector<TermId>& right = terms_[b].args;
    if (terms_[a].is(Builtin::Abs) && is_exact_difference(left[0])) {
      const std::vector<TermId>& ends = terms_[left[0]].args;
      return {{ends[0], shifted(ends[1], b)}, {ends[1], shifted(ends[0], b)}};
    }
    if (is_exact_difference(a)) return {{left[0], shifted(left[1], b)}};
    if (is_exact_difference(b)) return {{shifted(right[1], a), right[0]}};
    return {{a, b}};
  }

  std::vector<AtMost> inequalities(TermId condition) {
    const Term& term = terms_[condition];
    if (term.is(Builtin::Lt) || term.is(Builtin::Le)) return at_most(term.args[0], term.args[1]);
    if (!term.is(Builtin::Eq)) return {};
    std::vector<AtMost> both = at_most(term.args[0], term.args[1]);
    llvm::append_range(both, at_most(term.args[1], term.args[0]));
    return both;
  }

  Terms& terms_;
  const Columns& input_of_;
};

}  // namespace

std::optional<Band> find_band(Terms& terms, const std::vector<TermId>& conditions,
                              const Columns& input_of) {
  return BandFinder(terms, input_of).find(conditions);
}

}  // namespace hfc
