// Workers' mail over MPI. Any failure of MPI itself ends the whole job, which is its default.
#include <mpi.h>

#include <cstdio>
#include <cstdlib>

#include "hf/program/mpi_library.h"
#include "hf/threads/patience.h"

namespace hf::host {
namespace {

// MPI's own waiting would keep a core busy for as long as a live input is silent.
void await(std::span<MPI_Request> requests) {
  constexpr std::chrono::microseconds kLongestNap{2000};
  const auto are_done = [&] {
    int done = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  };
  const auto started = std::chrono::steady_clock::now();
  if (holds_soon(are_done)) return;
  while (!are_done()) {
    const auto nap = (std::chrono::steady_clock::now() - started) / 64;
    nap < std::chrono::microseconds(100)
        ? std::this_thread::yield()
        : std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(nap, kLongestNap));
  }
}

class MpiTransport final : public RankTransport {
 public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    arrived_.resize(size_);
  }
  MpiTransport(const MpiTransport&) = delete;
  ~MpiTransport() override { MPI_Finalize(); }

  size_t workers() const override { return size_; }
  size_t rank() const override { return rank_; }
  [[noreturn]] void abort(const std::exception& error) override {
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    std::fprintf(stderr, "rank %d: %s\n", rank_,
                 lacks_memory ? "error: out of memory" : error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
    std::abort();
  }

  void trade(std::span<Bytes> mail) override {
    const size_t self = rank_;
    std::vector<Envelope> leaving(size_), coming(size_);
    for (size_t to = 0; to < mail.size(); ++to) {
      leaving[to].size = to == self ? 0 : mail[to].size();
      if (leaving[to].holds_all()) mail[to].view().copy(leaving[to].bytes, leaving[to].size);
    }
    std::vector<MPI_Request> requests(1);
    MPI_Ialltoall(leaving.data(), sizeof(Envelope), MPI_BYTE, coming.data(), sizeof(Envelope),
                  MPI_BYTE, MPI_COMM_WORLD, requests.data());
    await(requests);
    requests.clear();
    for (int other = 0; other < size_; ++other) {
      Bytes& arrived = arrived_[other];
      arrived.clear();
      if (coming[other].holds_all()) {
        arrived.append({coming[other].bytes, coming[other].size});
      } else {
        post(MPI_Irecv, arrived.extend(coming[other].size), coming[other].size, other, requests);
      }
      if (!leaving[other].holds_all())
        post(MPI_Isend, mail[other].data(), mail[other].size(), other, requests);
    }
    await(requests);
    for (size_t from = 0; from < mail.size(); ++from) {
      if (from != self) std::swap(mail[from], arrived_[from]);
      if (arrived_[from].size() > kMostKept) arrived_[from] = {};
    }
  }

 private:
  // Most mail is short, and needs no message of its own.
  struct Envelope {
    bool holds_all() const { return size <= sizeof bytes; }

    uint64_t size;
    char bytes[56];
  };
  static constexpr size_t kLongestMessage = 1 << 30, kMostKept = 16 << 20;

  static void post(auto operation, char* bytes, size_t size, int other,
                   std::vector<MPI_Request>& requests) {
    for (size_t at = 0; at < size; at += kLongestMessage) {
      operation(bytes + at, static_cast<int>(std::min(size - at, kLongestMessage)), MPI_BYTE, other,
                0, MPI_COMM_WORLD, &requests.emplace_back());
    }
  }

  int rank_ = 0, size_ = 1;
  std::vector<Bytes> arrived_;
};

}  // namespace
}  // namespace hf::host

extern "C" const hf::host::MpiLibrary hf_mpi_library = {
    hf::host::MpiLibrary::kStamp, []() -> std::unique_ptr<hf::RankTransport> {
      return std::make_unique<hf::host::MpiTransport>();
    }};
