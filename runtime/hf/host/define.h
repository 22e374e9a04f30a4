// How generated code fills in a Definition. It is prebuilt, since the containers' code would cost
// every program compile time.
#pragma once

#include <initializer_list>

#include "hf/host/flow.h"

namespace hf {

enum class Reading : uint8_t { Live, Batch, Never };

// `make` gives a flow that the caller owns.
Definition define(const char* path, const char* identity, Flow* (*make)(Host&));

void declare(std::vector<Definition::Stream>& streams, const char* name, Shape (*shape)(),
             Reading reading = Reading::Live);

// For the input that was declared last.
void declare_table(Definition& definition, Shape::Table kind, std::initializer_list<uint32_t> key,
                   const char* path);
// Of the last of them.
void declare_lines(std::vector<Definition::Stream>& streams, const char* path);

}  // namespace hf
