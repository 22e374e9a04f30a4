#include "cluster/subjects/endpoint.h"

#include <algorithm>

namespace hf::cluster {

Endpoint::Endpoint(const std::string& path, bool is_input, const host::ConnectorContext& run) {
  const std::string option = is_input ? "--in" : "--out";
  const size_t slash = path.find('/', std::string_view("nats://").size());
  parse_urls(path.find('@') == path.npos ? path.substr(0, slash) : path, option, {"nats"});
  subject = slash == path.npos ? "" : path.substr(slash + 1);
  const auto allowed = [&](char c) {
    return c > ' ' && c <= '~' && (is_input || (c != '*' && c != '>'));
  };
  if (("." + subject + ".").find("..") != subject.npos || !std::ranges::all_of(subject, allowed)) {
    throw host::UsageError(option + ": expected nats://HOST:PORT/SUBJECT" +
                           (is_input ? "" : ", with no wildcard"));
  }
  const auto connect = [&] {
    retry(run.check, run.connect_seconds, [&] { nats.emplace(path.substr(0, slash), option); });
  };
  connect();

  std::vector<std::string> names;
  try {
    // For as long as it takes: during an election, nobody knows whether the subject is stored.
    retry(run.check, 0, [&] { names = Stream::holding(*nats, subject); });
  } catch (const Forbidden&) {
    run.say("warning: this user may not ask JetStream about " + subject +
            ", so it is taken for a plain subject");
    connect();  // A connection remembers a refusal.
  }
  if (names.size() > 1) {
    throw Error("error: " + subject + " is stored by both " + names[0] + " and " + names[1] +
                ", and an input reads one stream; give each an input of its own");
  }
  if (!names.empty()) stream.emplace(*nats, names[0]);
}

bool covers(std::string_view pattern, std::string_view other) {
  const auto take_token = [](std::string_view& subject) {
    const std::string_view token = subject.substr(0, subject.find('.'));
    subject.remove_prefix(std::min(subject.size(), token.size() + 1));
    return token;
  };
  while (!pattern.empty() && !other.empty()) {
    const std::string_view wide = take_token(pattern), narrow = take_token(other);
    if (wide == ">") return true;
    if (narrow == ">" || (wide != "*" && wide != narrow)) return false;
  }
  return pattern.empty() && other.empty();
}

}  // namespace hf::cluster
