// The defining property of timelines, checked without any timeline code: for every t, the changes
// at times up to t add up to what the same operators make of the updates at times up to t.
#pragma once

#include <string>

#include "tests/random/subject.h"

namespace hfc::random {

// Where the subject's expected changes break the property; empty if nowhere.
std::string check_every_time(const Subject& subject);

}  // namespace hfc::random
