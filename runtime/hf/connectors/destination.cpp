#include "hf/connectors/destination.h"

#include <algorithm>
#include <utility>

#include "hf/connectors/file/columnar_files.h"
#include "hf/connectors/registry.h"
#include "hf/system/system.h"

namespace hf::io {

Destination::Destination(std::string path, std::function<void()> on_abandoned)
    : path_(std::move(path)),
      name_(path_ == "-" ? "stdout" : path_),
      on_abandoned_(std::move(on_abandoned)) {}

void Destination::open(uint64_t keep) {
  outlet_ = item_ != nullptr ? host::write_columnar_file(path_, format_, *item_)
                             : host::scheme_of(path_).write(path_, keep);
}

template <class Use>
void Destination::with_outlet(Use use) {
  try {
    if (is_open()) use(*outlet_);
  } catch (const ClosedPipe&) {
    abandoned_ = true;
    on_abandoned_();
  }
}

void Destination::spill() {
  send(committed_);
  if (buffer_.size() >= kHeldBytes) send(buffer_.size());
  spill_at_ = kHeldBytes;
}

void Destination::send(size_t size) {
  if (size == 0) return;
  // The text counts as gone even if the write fails, so that none of it is written twice.
  struct Sent {
    std::string& buffer;
    size_t size;
    ~Sent() { buffer.erase(0, size); }
  } sent{buffer_, size};
  committed_ -= std::min(committed_, size);
  with_outlet([&](host::Outlet& outlet) { outlet.write({buffer_.data(), size}); });
}

void Destination::flush() {
  send(committed_);
  with_outlet([](host::Outlet& outlet) { outlet.flush(); });
}

uint64_t Destination::sync() {
  send(committed_);
  uint64_t size = 0;
  with_outlet([&](host::Outlet& outlet) { size = outlet.sync(); });
  return size;
}

void Destination::close() {
  send(committed_);
  with_outlet([&](host::Outlet& outlet) {
    const std::unique_ptr<host::Outlet> closing = std::move(outlet_);
    outlet.close();
  });
}

}  // namespace hf::io
