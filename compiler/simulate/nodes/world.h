// All nodes of a program in one process, with the messages between them and the checks over them.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compiler/simulate/nodes/story.h"
#include "hf/program/held_host.h"

namespace hfc::simulation {

struct Violation {
  std::string kind;  // The same for two that show one mistake.
  std::string message;
  bool is_of_eventually = false;
};

class World {
 public:
  // The reference is kept.
  explicit World(const Setting& setting);

  // First takes from the event what cannot happen, such as a message that was never sent. False if
  // that leaves nothing.
  bool apply(Event& event);
  const std::optional<Violation>& violation() const { return violation_; }

  // After a Calm: whether each `eventually` has been met, and giving up on those that have not.
  bool has_met_all() const;
  void give_up();

  size_t size() const { return nodes_.size(); }
  int64_t now() const { return now_; }
  bool is_up(size_t node) const { return nodes_[node].is_up; }
  // When it wants a tick though nothing arrives, if it does.
  std::optional<int64_t> due(size_t node) const;
  // The messages on their way, oldest first.
  std::deque<Received>& link(size_t from, size_t to) { return links_[from * size() + to]; }

  // If set, it gets what the nodes write to their outputs.
  std::function<void(size_t output, std::string_view item)> on_output;

 private:
  struct Node {
    Node(const hf::Definition& definition, std::vector<std::optional<std::string>> params)
        : host(definition, std::move(params)) {}

    hf::host::HeldHost host;
    bool is_up = true, has_news = false;
    std::vector<Received> received;  // Kept only if messages can repeat.
  };

  bool take_from_link(uint32_t to, const Received& message);
  void crash(const Event& event);
  void calm();
  void tick(const Event& event);
  bool run(hf::host::HeldHost& host, const std::string& who);
  void send(uint32_t from, size_t output);
  void check(const Node* ticked);

  const Setting& setting_;
  std::deque<Node> nodes_;
  hf::host::HeldHost checks_;
  std::vector<std::optional<uint32_t>> network_of_;  // For each output: the input of its name.
  std::vector<std::deque<Received>> links_;
  std::vector<bool> is_met_;  // For each output of the checks.
  int64_t now_ = 0;
  bool is_calm_ = false;
  std::optional<Violation> violation_;
};

}  // namespace hfc::simulation
