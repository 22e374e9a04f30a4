#include "compiler/sema/advice.h"

namespace hfc::sema {
namespace {

// Names from Rust, Hydroflow and SQL, each between spaces.
constexpr std::pair<std::string_view, std::string_view> kForeignNames[] = {
    {" f32 float double ", "the float type is `f64`"},
    {" int i128 u128 ", "the widest integer is `i64`"},
    {" Result Ok Err ", "use an `Option`, as `parse` does, or an enum of your own"},
    {" Box Rc ", "everything is a value: write the inner type"},
    {" mem ", "everything is a value: copy it, or swap with `(a, b) = (b, a)`"},
    {" Ordering ", "`cmp` gives -1, 0 or 1"},
    {" desc descending ", "for descending order, wrap the key in `Reverse(...)`"},
    {" iter ", "write the items as a Vec: `[x]`, `[x; n]` or `0..n`"},
    {" avg average ", "the aggregate is called `mean`"},
};

// Operators of Hydroflow and its successor, DFIR, and of other systems.
constexpr std::pair<std::string_view, std::string_view> kForeignOperators[] = {
    {" distinct dedup ", "the operator is called `unique`"},
    {" source_stdin source_file source_json source_stream_serde ",
     "declare an `input`, and give it a file or a port with `--in NAME=PATH`"},
    {" dest_file dest_sink_serde ",
     "declare an `output`, and give it a file or a port with `--out NAME=PATH`"},
    {" initialize ", "write `source_iter([()])`"},
    {" spin ", "write `source_interval(1ms)`, which starts a tick that often"},
    {" repeat_fn ", "write `repeat_iter(0..N) -> map(|_| ...)`"},
    {" assert_eq ",
     "write `fold(|| [], |all, x| all.push(x)) -> assert(|all| all == [...]) -> flatten()`"},
    {" next_stratum ", "leave it out: an operator that needs all of its input waits for it"},
    {" demux_enum ", "write `demux()`, whose ports are named after the variants"},
    {" lattice_fold lattice_reduce ", "write `lattice_merge()`"},
    {" state ",
     "write `lattice_merge::<'static>()` for the state, and `delta()` for what it has gained"},
    {" state_by ", "write `map(f) -> lattice_merge::<'static>()`"},
    {" lattice_join _lattice_join_fused_join ",
     "write `join()`, with `lattice_merge_keyed()` before each port"},
    {" lattice_bimorphism ",
     "write `cross_join() -> map(f)`, with `lattice_merge::<'static>()` before each port"},
    {" join_fused join_fused_lhs join_fused_rhs ",
     "write `join()`, with `fold_keyed` or `reduce_keyed` before a port"},
    {" join_multiset_half ", "write `join_multiset()`"},
    {" cross_singleton ", "write `cross_join_multiset()`"},
    {" anti_join_multiset ", "write `anti_join()`"},
    {" difference_multiset ", "write `difference()`"},
    {" persist_mut ",
     "write `integrate()`, and give it `(item, 1)` to add and `(item, -1)` to delete"},
    {" persist_mut_keyed ",
     "write `upsert()`, and give it `(key, Some(value))` to set and `(key, None)` to delete; for "
     "several values of a key, `integrate()`"},
    {" fold_no_replay ", "write `fold::<'static>(...) -> unpersist()`"},
    {" reduce_no_replay ", "write `reduce::<'static>(...) -> unpersist()`"},
    {" chain_first_n ",
     "write `chain() -> enumerate() -> filter_map(|(i, x)| (i < N).then_some(x))`"},
    {" zip_longest ", "`enumerate()` both sides, and give them to `relational::outer_join()`"},
    {" defer_signal _lattice_fold_batch ",
     "`chain()` the items as `Some(item)` and the signals as `None`, and hold the items in a "
     "`scan::<'static>`"},
    {" batch batch_eager batch_lazy all_once all_iterations next_iteration repeat_n prefix ",
     "there are no `loop` blocks: a cycle runs until it settles, and `defer_tick()` goes round "
     "once in a tick"},
    {" resolve_futures resolve_futures_ordered resolve_futures_blocking "
     "resolve_futures_blocking_ordered poll_futures poll_futures_ordered flat_map_stream_blocking "
     "flatten_stream_blocking scan_async_blocking ",
     "there are no futures: send requests to an `output`, and take the replies from an `input`"},
    {" py_udf ", "declare a C++ function in an `extern` block, and `map` it"},
    {" _counter ", "run the program with `--stats`"},
};

template <size_t kCount>
std::string_view advice_in(const std::pair<std::string_view, std::string_view> (&table)[kCount],
                           std::string_view name) {
  const std::string word = fmt::format(" {} ", name);
  for (const auto& [names, advice] : table) {
    if (names.find(word) != std::string_view::npos) return advice;
  }
  return {};
}

}  // namespace

std::string advise(const Module& from, std::string_view name,
                   const std::vector<std::string>& candidates) {
  const std::string module =
      from.standard != nullptr ? from.standard->home_of(std::string(name)) : "";
  if (!module.empty() && find_module(from, module) == nullptr)
    return fmt::format("it is in the standard library: add `use std::{};`", module);
  const std::string_view advice = advice_in(kForeignNames, name);
  return advice.empty() ? suggest(name, candidates) : std::string(advice);
}

std::string advise_on_operator(const Module& from, std::string_view name,
                               const std::vector<std::string>& candidates) {
  const std::string_view advice = advice_in(kForeignOperators, name);
  return advice.empty() ? advise(from, name, candidates) : std::string(advice);
}

}  // namespace hfc::sema
