#include "hf/program/follower.h"

#include <cstdlib>
#include <filesystem>

#include "hf/connectors/file/files.h"
#include "hf/connectors/file/whole_files.h"
#include "hf/connectors/registry.h"
#include "hf/formats/bulk_reader.h"
#include "hf/io/bytes.h"
#include "hf/program/memory_limit.h"
#include "hf/program/outputs.h"
#include "hf/program/views.h"
#include "hf/system/system.h"

namespace hf::host {
namespace {

// Reads what rank 0 has read of a file between stretches, to learn of it what rank 0 has.
class FollowedFile {
 public:
  Stretches* find(const Shape& shape, io::ReadSettings settings, std::string_view where) try {
    if (WholeFiles::is_place(where)) {
      settings.on_warning = [](const std::string& warning) { io::write_to_stderr(warning + "\n"); };
      whole_files_.emplace(shape, std::move(settings)).adopt(where);
      return &*whole_files_;
    }
    const auto [place, path] = io::FileStretches::read_place(where);
    if (path != path_ || place.offset < last_offset_) {
      path_ = path;
      reader_.reset();
      if (settings.format == io::Format::Unknown) settings.format = io::format_of_path(path);
      settings.on_bad_row = [](const io::BadRow&) {};
      if (std::filesystem::is_regular_file(path))
        reader_.emplace(io::read_file(path), path, shape, std::move(settings));
    }
    last_offset_ = place.offset;
    for (io::Block passed; reader_ && reader_->offset() < place.offset;) {
      if (reader_->next(passed) != io::Reader::Status::Items) reader_.reset();
    }
    io::BulkReader* const bulk = reader_ ? reader_->bulk() : nullptr;
    return bulk == nullptr ? nullptr : bulk->stretches_at(place);
  } catch (const std::exception&) {
    reader_.reset();  // Rank 0 reads it alone.
    return nullptr;
  }

 private:
  std::string path_;
  uint64_t last_offset_ = 0;
  std::optional<io::Reader> reader_;
  std::optional<WholeFiles> whole_files_;
};

class FollowerHost final : public RankHost {
 public:
  FollowerHost(Definition program, int argc, const char* const* argv, size_t rank)
      : definition_(std::move(program)),
        options_(parse_options(definition_, argc, argv)),
        files_(definition_.inputs.size()) {
    choose_emits(definition_, options_);
    settle_outputs_of_rank(options_, rank);
    outputs_.emplace(definition_, options_, tick_);
    limit_.emplace(options_.max_memory);
  }

  const Definition& definition() const { return definition_; }

  void set_tick(int64_t tick) override { tick_ = tick; }
  Stretches* find_stretches(size_t input, std::string_view place) override {
    return files_[input].find(definition_.inputs[input].shape, options_.inputs[input].read, place);
  }

  Bytes answer(const Order& order, std::string_view data) override {
    Bytes out;
    switch (static_cast<HostOrder>(order.number)) {
      case HostOrder::Start:
        out.append(describe_run(definition_, options_));
        break;
      case HostOrder::Open:
        open_outputs(Reader(data));
        break;
      case HostOrder::Commit:
        outputs_->commit();
        outputs_->flush();
        break;
      case HostOrder::Sync:
        sync_outputs(out);
        break;
      case HostOrder::Close:
        if (is_open_) outputs_->close();
        break;
    }
    return out;
  }

  Sink& output(size_t index) override { return outputs_->sink(index); }
  std::optional<std::string_view> param(size_t index) override { return options_.params[index]; }
  int64_t tick() const override { return tick_; }
  uint64_t max_rounds() const override { return options_.max_rounds; }
  bool wants_stats() const override { return options_.stats || !options_.serve.empty(); }
  bool is_written_apart(size_t output) const override { return options_.is_written_apart(output); }

 private:
  // A worker asks for these only if it is the leader.
  Source& input(size_t /*index*/) override { std::abort(); }
  Timer& add_timer(int64_t /*interval*/, const char* /*site*/) override { std::abort(); }
  int64_t now() override { std::abort(); }
  double random() override { std::abort(); }
  void print(std::string_view /*line*/) override { std::abort(); }
  void warn(const char* /*site*/, std::string_view /*message*/) override { std::abort(); }

  void open_outputs(Reader saved) {
    checkpoint::HostPart sizes;
    while (!saved.done()) {
      const std::string name(take_sized(saved));
      sizes[name] = take_sized(saved);
    }
    outputs_->resume_from(sizes);
    outputs_->open();
    outputs_->flush();
    is_open_ = true;
  }

  void sync_outputs(Bytes& out) {
    checkpoint::HostPart sizes;
    outputs_->sync(sizes);
    for (const auto& [name, size] : sizes) {
      put_sized(out, name);
      put_sized(out, size);
    }
  }

  Definition definition_;
  Options options_;
  int64_t tick_ = 0;
  std::vector<FollowedFile> files_;  // By input.
  std::optional<Outputs> outputs_;
  bool is_open_ = false;
  std::optional<MemoryLimit> limit_;
};

}  // namespace

std::string describe_run(const Definition& definition, const Options& options) {
  std::string text = definition.identity;
  io::put_text(text, definition.plan);
  for (const std::optional<std::string>& value : options.params)
    io::put_text(text, value ? "=" + *value : "");
  for (const size_t output : options.written_apart) io::put_bits(text, output);
  return text;
}

bool settle_outputs_of_rank(Options& options, size_t rank) {
  constexpr std::string_view kRank = "{rank}";
  bool has_any = false;
  for (size_t i = 0; i < options.outputs.size(); ++i) {
    std::string& path = options.outputs[i].path;
    const bool is_own = path.find(kRank) != path.npos;
    if (is_own && !is_file_path(path)) throw UsageError("--out: {rank} is for the paths of files");
    for (size_t at = 0; (at = path.find(kRank)) != path.npos;)
      path.replace(at, kRank.size(), std::to_string(rank));
    if (!is_own && rank != 0) path.clear();
    has_any |= is_own;
    // Rank 0 needs all of what it logs, serves or traces.
    const bool is_observed = (!options.state.empty() || !options.serve.empty() || options.watch) &&
                             std::ranges::count(options.view_changes, i, &ViewChanges::output) != 0;
    if (is_own && !is_observed && !options.trace) options.written_apart.push_back(i);
  }
  if (rank != 0) options.watched.clear();
  return has_any;
}

void follow_rank_zero(const Definition& program, int argc, const char* const* argv,
                      RankTransport& transport) {
  std::optional<FollowerHost> host;
  follow_orders(transport, [&] {
    host.emplace(program, argc, argv, transport.rank());
    return Follower{host->definition(), *host};
  });
}

}  // namespace hf::host
