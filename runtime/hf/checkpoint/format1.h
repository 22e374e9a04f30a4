// How a program that has the stores of release 83a3462 takes over what that release saved.
//
// The folder format1/ implements this, and only a program that was made for such state links it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "hf/checkpoint/file.h"
#include "hf/host/flow.h"

namespace hf::checkpoint {

// What reads state throws hf::Error if it is damaged.
class Format1 {
 public:
  virtual ~Format1() = default;

  // What the release had for Definition::identity and, if the program has parts, Wiring::identity.
  virtual std::string_view identity() const = 0;
  virtual std::string_view wiring_identity() const = 0;

  // For a checkpoint whose `format1` is set. With a wiring, it is of the instance `main` of a
  // cluster.
  virtual HostPart host_part(const Checkpoint& saved, const Wiring* wiring) const = 0;
  virtual void load_stores(const Checkpoint& saved, const Wiring* wiring, Flow& flow) const = 0;

  // For any other instance, which runs the fragments that `runs` accepts. `name` is for messages.
  virtual void load_instance(std::string_view state, const Wiring& wiring,
                             const std::function<bool(size_t)>& runs, const std::string& name,
                             Flow& instance) const = 0;
};

// format1/converter/guide.h describes the text, which must outlive the result.
std::shared_ptr<const Format1> format1_reader(std::string_view guide);

}  // namespace hf::checkpoint
