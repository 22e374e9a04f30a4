// The types of the files that tables name, as `hfc infer` finds them.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

namespace hfc::sema {

// Remembers them, so that a program can be checked again without its files being read again.
class Schemas {
 public:
  struct Found {
    std::string source;  // Structs, and an `input` of the rows' type.
    std::string error;
  };

  Schemas() = default;
  // Prefers those that save() has put in the folder.
  explicit Schemas(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Gives the start of what the table "-" will read.
  std::function<std::string()> sample_standard_input;

  const Found& find(const std::string& table, const std::string& path);
  // Throws std::runtime_error.
  void save() const;

 private:
  struct Entry {
    std::string path;
    std::filesystem::file_time_type changed;
    Found found;
  };

  std::filesystem::path saved_path(const std::string& table) const;

  std::filesystem::path folder_;
  std::map<std::string, Entry> entries_;
};

}  // namespace hfc::sema
