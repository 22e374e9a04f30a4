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

void declare_lines(std::vector<Definition::Stream>& streams, const char* path) {
  streams.back().path = path;
  streams.back().lines = true;
}

void declare_table(Definition& definition, Shape::Table kind, std::initializer_list<uint32_t> key,
                   const char* path) {
  Definition::Stream& input = definition.inputs.back();
  input.shape.table = kind;
  input.shape.key = key;
  input.path = path;
}

}  // namespace hf
