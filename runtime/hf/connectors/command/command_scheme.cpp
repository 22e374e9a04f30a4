// exec:COMMAND, the stdout or the stdin of a shell command. If the command fails, so does the run.
#include "hf/connectors/command/command.h"
#include "hf/connectors/connector.h"

namespace hf::host {
namespace {

std::string command_of(const std::string& path) { return path.substr(path.find(':') + 1); }

class CommandStream final : public io::ByteStream {
 public:
  explicit CommandStream(const std::string& path)
      : command_(command_of(path), io::Command::Role::Producer) {
    io::widen_pipe(command_.pipe());
  }

  std::optional<size_t> read(char* to, size_t room) override {
    if (command_.pipe() < 0) return 0;
    const auto got = io::read_arrived(command_.pipe(), to, room, command_.text());
    if (got == 0) command_.finish();
    return got;
  }
  int descriptor() const override { return command_.pipe(); }
  bool stored() const override { return false; }

 private:
  io::Command command_;
};

class CommandOutlet final : public Outlet {
 public:
  explicit CommandOutlet(const std::string& path)
      : command_(command_of(path), io::Command::Role::Consumer) {}

  void write(std::string_view text) override {
    try {
      io::write_all(command_.pipe(), text, command_.text());
    } catch (const io::ClosedPipe&) {
      command_.finish();  // Its failure, if it has failed, is the better message.
      throw;
    }
  }
  void close() override { command_.finish(); }
  bool confirms_at_close() const override { return true; }

 private:
  io::Command command_;
};

}  // namespace

extern const Scheme kCommandScheme{
    .prefix = "exec:",
    .usage = "exec:COMMAND",
    .read = [](const std::string& path) -> io::Stream {
      return std::make_unique<CommandStream>(path);
    },
    .write = [](const std::string& path, uint64_t) -> std::unique_ptr<Outlet> {
      return std::make_unique<CommandOutlet>(path);
    }};

}  // namespace hf::host
