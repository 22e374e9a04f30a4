// A story as a sequence diagram, and as the JSON Lines of --replay.
#pragma once

#include <string>

#include "compiler/simulate/nodes/story.h"

namespace hfc::simulation {

// It runs the story, to show what the nodes write.
std::string draw_story(const Setting& setting, const Story& story);

// The first line of the file: how the story was run.
struct StoryHeading {
  size_t peers = 1;
  std::string faults = {};
  std::vector<std::string> params = {};
  bool is_compiled = false;
};

std::string story_file(const StoryHeading& heading, const Setting& setting, const Story& story);
// Both throw hf::Error, naming `path` and the line.
StoryHeading read_story_heading(const std::string& path, const std::string& text);
Story read_story(const Setting& setting, const std::string& path, const std::string& text);

}  // namespace hfc::simulation
