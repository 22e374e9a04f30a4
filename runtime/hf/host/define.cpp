#include "hf/host/define.h"

namespace hf {

Definition define(const char* path, const char* identity, Flow* (*make)(Host&)) {
  Definition definition;
  definition.path = path;
  definition.identity = identity;
  definition.make = [make](Host& host) { return std::unique_ptr<Flow>(make(host)); };
  return definition;
}

void declare(std::vector<Definition::Stream>& streams, const char* name, Shape (*shape)(),
             Reading reading) {
  streams.push_back({name, shape(), reading == Reading::Batch, reading != Reading::Never});
}

}  // namespace hf
