// What needs libpq is in libhf_postgres.so, whose source is runtime/postgres.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hf/connectors/connector.h"
#include "hf/system/library.h"

namespace hf::host {

struct PostgresLibrary {
  static constexpr size_t kStamp = ConnectorEntry::kStamp;

  size_t stamp;
  std::unique_ptr<Connector> (*connect)(const ConnectorContext& context);
  // The rows and the key of the table that a URL names, or of all tables. Throws hf::Error.
  std::vector<Definition::Stream> (*describe)(const std::string& url);
};

inline bool is_postgres_url(std::string_view path) {
  return path.starts_with("postgres://") || path.starts_with("postgresql://");
}

// Throws hf::Error.
inline const PostgresLibrary& load_postgres_library() {
  return load_entry<PostgresLibrary>(
      {"libhf_postgres.so", "postgres:// and its tables", "postgres"}, "hf_postgres_library");
}

}  // namespace hf::host
