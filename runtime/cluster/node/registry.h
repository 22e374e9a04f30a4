// A job's keys in etcd, under /hf/JOB/. docs/cluster.md lists them. For one thread; every call may
// throw Unreachable, and may then be repeated.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cluster/protocol/layout.h"
#include "cluster/servers/etcd.h"
#include "hf/checkpoint/stored_plan.h"

namespace hf::cluster {

inline constexpr const char* kMain = "main/0";

struct Member {
  std::string name;
  int64_t lease = 0, joined = 0;
  bool reaches_nats = true;
};

struct Claim {
  std::string node;
  int64_t lease = 0;
  int64_t revision = 0;  // For `main`, this is the epoch.
};

// All instances save in the same step, so one record stands for them all.
struct CheckpointRecord {
  int64_t epoch = 0;
  uint64_t step = 0, tick = 0;
  uint64_t serial = 0;  // Within the epoch.
  bool in_folder = false;
};

struct Outcome {
  enum class Kind : uint8_t { Finished, Stopped, Failed };
  Kind kind = Kind::Finished;
  int status = 0;
  std::string node = {}, message = {};
};

// Which program a job runs.
struct Enrolment {
  std::string program_hash, run;
  size_t instances = 1;
};

struct JobView {
  int64_t revision = 0;
  std::vector<Member> nodes;  // Oldest first.
  std::map<std::string, Claim> claims;
  std::optional<CheckpointRecord> checkpoint;
  std::optional<Outcome> outcome;
  bool started = false;

  int64_t epoch() const { return claims.contains(kMain) ? claims.at(kMain).revision : 0; }
};

// Throws UsageError unless the name is fit for keys, subjects and files.
void check_name(const std::string& name, const std::string& what);

class Registry {
 public:
  Registry(const std::string& job, const std::string& urls);

  Etcd& etcd() { return etcd_; }

  // Makes the job, unless it is there; throws hf::Error if it is another program's. Gives a name
  // that differs each time that a job is made.
  std::string enrol(const std::string& program_hash, const Layout& layout);
  std::optional<Enrolment> enrolment();
  // Gives a job of format 1 a new hash, if it has the old. No node of that format can then join.
  void adopt(const std::string& old_hash, const std::string& program_hash);
  // The first plan that is stored stays.
  void store_plan(const checkpoint::StoredPlan& plan);
  std::optional<checkpoint::StoredPlan> stored_plan();
  // So that a job that has stopped or failed goes on from its checkpoint.
  void reopen();

  JobView read();
  void await_change(const JobView& view, const std::function<bool()>& enough);

  // Adds or updates it. False if another node has the name.
  bool announce(const Member& member);
  void report_ticks(const Member& member, const std::map<std::string, uint64_t>& ticks);
  void claim(const std::string& instance, const Member& member);
  // The claim on `main`, even of a job that has stopped.
  void claim_for_upgrade(const Member& member);
  void release(const std::string& instance, const Claim& claim);

  // For the owner of `main`. Each gives false, and does nothing, once its epoch is over.
  bool start(int64_t epoch);
  bool commit(const CheckpointRecord& checkpoint);
  bool end(int64_t epoch, const Outcome& outcome);
  // At one stroke gives the job another program, and a checkpoint of that. It then has no plan.
  bool replace_program(int64_t epoch, const std::string& program_hash, const std::string& run,
                       const Layout& layout, const std::optional<CheckpointRecord>& checkpoint);

  // What `hfc status` prints.
  std::string describe(bool as_json);

 private:
  bool has_format1();
  bool put_as_main(int64_t epoch, const std::string& key, const std::string& value);

  std::string job_, prefix_;
  Etcd etcd_;
};

}  // namespace hf::cluster
