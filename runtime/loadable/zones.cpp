// libhf_zones.so: hf::Zone, by cctz.
#include "hf/zones/zones.h"

#include <cctz/time_zone.h>

#include <map>
#include <mutex>

namespace {

using Seconds = cctz::time_point<cctz::seconds>;

class CctzZone final : public hf::Zone {
 public:
  explicit CctzZone(cctz::time_zone zone) : zone_(zone) {}

  hf::i64 offset_at(hf::i64 time) const override {
    return zone_.lookup(Seconds(cctz::seconds(time))).offset;
  }

  Readings readings_of(hf::i64 local) const override {
    const auto found = zone_.lookup(cctz::civil_second(1970) + local);
    return {found.pre.time_since_epoch().count(), found.trans.time_since_epoch().count(),
            found.post.time_since_epoch().count()};
  }

  std::string format(const std::string& pattern, hf::i64 nanos) const override {
    using std::chrono::nanoseconds;
    return cctz::format(pattern, cctz::time_point<nanoseconds>(nanoseconds(nanos)), zone_);
  }

 private:
  cctz::time_zone zone_;
};

const hf::Zone* find(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, CctzZone> zones;
  cctz::time_zone zone;
  if (!cctz::load_time_zone(name, &zone)) return nullptr;
  const std::lock_guard lock(mutex);
  return &zones.try_emplace(name, zone).first->second;
}

}  // namespace

extern "C" const hf::ZoneLibrary hf_zone_library = {hf::ZoneLibrary::kStamp, find};
