// Drives two embedded flows, and says so if they behave as docs/embedding.md has it.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "ledger.h"
#include "scaler_flow.h"

LedgerFlow make_ledger();

namespace {

void expect(bool holds, const char* what) {
  if (holds) return;
  std::printf("not so: %s\n", what);
  std::exit(1);
}

template <class Action>
bool fails_with(const std::string& words, const Action& action) {
  try {
    action();
  } catch (const hf::Error& error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

void check_ticks() {
  LedgerFlow flow = make_ledger();
  std::map<std::string, int64_t> balances;
  std::vector<int64_t> totals;
  std::vector<int64_t> beats;
  flow.on_balances([&](const auto& item) { balances[item._0.str()] = item._1; });
  flow.on_total([&](int64_t total) { totals.push_back(total); });
  flow.on_beats([&](int64_t millis) { beats.push_back(millis); });
  flow.set_param_fee(1);
  flow.push_opening(LedgerFlow::Entry{"ann", 101});
  flow.run_tick();
  expect(balances["ann"] == 100 && !flow.has_work(), "the first tick takes the batch input");
  expect(fails_with("has ended", [&] { flow.push_opening({"bob", 1}); }), "a batch ends at once");
  expect(fails_with("first tick", [&] { flow.set_param_fee(2); }), "params are fixed");

  flow.set_time({2'500'000'000});
  expect(flow.has_work(), "a due timer is work");
  flow.run_tick();
  expect(beats == std::vector<int64_t>{0, 1000, 2000}, "timers follow set_time");

  flow.push_entries({"ann", 11});
  expect(totals.empty(), "seal() waits");
  flow.finish();
  expect(balances["ann"] == 110 && totals == std::vector<int64_t>{110}, "finish() ends the inputs");
}

void check_errors() {
  LedgerFlow broken = make_ledger();
  LedgerFlow other = make_ledger();
  broken.set_param_fee(1);
  broken.push_entries({"ann", INT64_MIN});
  expect(fails_with("ledger.hf:12", [&] { broken.run_tick(); }), "overflow names the line");
  expect(fails_with("ledger.hf:12", [&] { broken.run_tick(); }), "a failed flow stays failed");
  other.finish();
  expect(other.ticks_run() == 1, "objects share nothing");
}

void check_callbacks() {
  Scaler flow;
  std::vector<int64_t> seen;
  flow.on_scaled([&](int64_t n) {
    seen.push_back(n);
    expect(fails_with("inside another", [&] { flow.run_tick(); }), "ticks do not nest");
    if (n < 100) flow.push_numbers(n);
  });
  flow.push_numbers(1);
  while (flow.has_work()) flow.run_tick();
  expect(seen == std::vector<int64_t>{11, 111}, "a callback pushes for the next tick");
}

}  // namespace

int main() {
  check_ticks();
  check_errors();
  check_callbacks();
  std::puts("all is well");
}
