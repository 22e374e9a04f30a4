// A client of etcd's JSON gateway, for one thread. Every call may throw Unreachable, and has then
// perhaps taken effect; the next goes to another endpoint.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/servers/access.h"

namespace hf::cluster {

class Etcd {
 public:
  struct Entry {
    std::string value;
    int64_t created = 0;  // The revision.
    int64_t lease = 0;
  };
  struct Listing {
    std::map<std::string, Entry> entries;
    int64_t revision = 0;
  };
  // The key was created in this revision, or with 0, is absent.
  struct Guard {
    std::string key;
    int64_t created = 0;
  };
  struct Change {
    std::string key;
    std::optional<std::string> value;  // None deletes the key.
    int64_t lease = 0;
  };
  struct Lease {
    int64_t id = 0, millis = 0;
  };

  explicit Etcd(const std::string& urls);
  ~Etcd();

  // The keys from `first` up to, but without, `end`.
  Listing list(const std::string& first, const std::string& end);
  // Compare-and-swap. False, with nothing changed, if a guard fails or a lease has run out.
  bool change(const std::vector<Guard>& guards, const std::vector<Change>& changes);
  // Returns once one of those keys has changed after `revision`, or `enough` says so.
  void await_change(const std::string& first, const std::string& end, int64_t revision,
                    const std::function<bool()>& enough);

  Lease grant(uint64_t seconds);
  // False if it has run out.
  bool renew(int64_t lease);
  void revoke(int64_t lease);

 private:
  class Gateway;
  std::unique_ptr<Gateway> gateway_;
};

}  // namespace hf::cluster
