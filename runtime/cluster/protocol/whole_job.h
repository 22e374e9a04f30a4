// All instances of a job as one flow, in one process. That is how an upgrade sees
// a job: a store that is spread over instances is then one store, with a section for each.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>

#include "cluster/protocol/instance.h"
#include "hf/checkpoint/file.h"

namespace hf::cluster {

// Every channel must be sealed.
class WholeJob final : public Flow {
 public:
  // The references are kept.
  WholeJob(const Layout& layout, Host& host);
  ~WholeJob() override;

  void run_tick() override;
  bool has_deferred() const override;
  void checkpoint(Stores& stores) override;

  // What an instance starts from, in step 0. Only that of `main` has the header and the host's
  // part.
  std::string state_of(size_t instance, const checkpoint::Checkpoint& whole);

  // The other way: a checkpoint for this flow, from the states of so many instances.
  static void join_states(size_t instances, const std::function<std::string(size_t)>& state_of,
                          const checkpoint::Writer::Output& output);

 private:
  struct Member;

  void run_team(size_t fragment);

  const Layout& layout_;
  std::mutex mutex_;  // For the members' inboxes.
  std::condition_variable has_news_;
  bool is_team_at_work_ = false, has_team_failed_ = false;
  std::vector<std::unique_ptr<Member>> members_;
};

}  // namespace hf::cluster
