// postgres://HOST/DATABASE?table=NAME: a table that is followed, or kept equal to a view.
#include "hf/connectors/postgres/postgres_library.h"

namespace hf::host {
namespace {

std::unique_ptr<Connector> connect_to_postgres(const ConnectorContext& context) {
  return load_postgres_library().connect(context);
}

}  // namespace

extern const Scheme kPostgresScheme{.prefix = "postgres://",
                                    .usage = "postgres://HOST/DATABASE?table=NAME",
                                    .connect = connect_to_postgres,
                                    .keeps_rows = true};
extern const Scheme kPostgresqlScheme{
    .prefix = "postgresql://", .usage = "", .connect = connect_to_postgres, .keeps_rows = true};

}  // namespace hf::host
