// Runs a flow inside another program, from memory to callbacks. The class that `hfc emit --library`
// writes is a thin, typed layer over this one; docs/embedding.md describes both.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "hf/host/flow.h"
#include "hf/values/error.h"
#include "hf/values/generic.h"

namespace hf {

// Objects share nothing; each is for one thread at a time. Misuse throws hf::Error.
class Embedded {
 public:
  Embedded(Embedded&& other) noexcept;
  Embedded& operator=(Embedded&& other) noexcept;

  // Runs one tick on what has been pushed since the last, and then calls the callbacks, which may
  // push for the next. A run-time error of the program is thrown as hf::Error: nothing of that tick
  // is delivered, and every later tick throws it again.
  void run_tick();
  // Whether another tick has something to do: items were pushed, an input that the program waits
  // for was closed, a timer is due, or a defer_tick() holds items.
  bool has_work() const;
  // Closes every input and runs the remaining ticks, so that seal() and windows give their results.
  void finish();
  int64_t ticks_run() const;

  // From now on this alone drives now() and timers, in place of the system's clock.
  void set_time(Timestamp now);
  // A cycle that has not settled after so many rounds is an error.
  void set_max_rounds(uint64_t rounds);
  // Warnings and the lines of println!. By default they go to stderr and stdout.
  void set_warning_handler(std::function<void(std::string_view)> handler);
  void set_print_handler(std::function<void(std::string_view)> handler);

 protected:
  explicit Embedded(Definition definition);
  ~Embedded();

  template <class T>
  void push(size_t input, const T& item) {
    hf::encode(next_item(input), item);
  }
  void close(size_t input);
  template <class T>
  void set_param(size_t param, const T& value) {
    hf::encode(param_value(param), value);
  }
  template <class T>
  void subscribe(size_t output, std::function<void(const T&)> callback) {
    if (!callback) return set_reader(output, nullptr);
    set_reader(output, [call = std::move(callback)](Reader& in) { call(decoded<T>(in)); });
  }

 private:
  class MemoryHost;

  Bytes& next_item(size_t input);
  Bytes& param_value(size_t param);
  void set_reader(size_t output, std::function<void(Reader&)> read_item);

  std::unique_ptr<MemoryHost> host_;
};

}  // namespace hf
