// An input from a subject. Its position is a place between two messages, and a number of rows after
// that.
#pragma once

#include "cluster/subjects/inflow.h"

namespace hf::cluster {

class SubjectFeed final : public host::Feed {
 public:
  SubjectFeed(host::FeedContext& context, const Definition::Stream& stream, Pace pace,
              const host::InputOptions& options, const host::ConnectorContext& run);

  int descriptor() const override { return inflow_.descriptor(); }
  bool stored() const override { return false; }
  bool endless() const override { return true; }

  void save(std::string& out) override;
  void save_addendum(std::string& out) override;
  void restore(io::ByteReader& in) override;
  void resume(io::ByteReader addendum) override;

 private:
  struct Place {
    StoredSubject::Position anchor;
    uint64_t rows = 0;
  };

  Status fetch(io::Block& block, bool may_read) override;
  void take_bundle();
  Place place() const;

  Endpoint from_;
  Inflow inflow_;
  Inflow::Bundle bundle_;
  std::string_view unread_;  // Of the bundle.
  io::Reader reader_;
  Place fetched_;            // The anchor is the start of the bundle.
  uint64_t first_line_ = 1;  // The reader's number for the bundle's first line.
  bool skip_lost_, resuming_ = false;
};

}  // namespace hf::cluster
