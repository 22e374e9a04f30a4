// A subject's messages as lines of text. A thread receives them, since the tick loop can only wait
// on a descriptor.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "cluster/subjects/endpoint.h"
#include "cluster/subjects/stored_subject.h"
#include "hf/system/system.h"

namespace hf::cluster {

class Inflow {
 public:
  struct Bundle {
    // A place between two stored messages.
    struct Mark {
      uint64_t lines;  // Of the text before it.
      StoredSubject::Position position;
    };

    std::string text;
    std::vector<Mark> marks;
  };

  // `check` is for the waits of this thread.
  Inflow(Endpoint& from, bool skip_lost, Check check);
  ~Inflow();

  // Null for a plain subject. It may be used only before the first take().
  StoredSubject* stored() { return stored_ ? &*stored_ : nullptr; }

  int descriptor() const { return wake_.get(); }
  // All that has come. Throws hf::Error once all that came before a failure has been taken.
  Bundle take();

 private:
  void receive_all();
  Message receive_live();
  void hold(std::string_view text);

  Endpoint& from_;
  std::optional<StoredSubject> stored_;
  std::optional<Subscription> live_;
  uint64_t reconnections_ = 0;

  const io::Descriptor wake_;
  std::mutex mutex_;
  std::condition_variable room_;
  Bundle held_;
  std::exception_ptr error_;
  std::atomic<bool> started_ = false, stopping_ = false;
  std::thread thread_;
};

}  // namespace hf::cluster
