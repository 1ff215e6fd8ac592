// A meeting is a star: the members write to the first of them, which answers all. Unlike MPI's own
// collectives, that tells who is missing and needs no communicator.
#include "tags.hpp"
#include "transport.hpp"

#include <crosswave/ranks.hpp>

#include <fmt/format.h>

#include <numeric>

namespace crosswave::ranks {
namespace {

using texts = std::vector<std::string>;

std::string packed(const texts& parts) {
  std::string bytes;
  for (const std::string& part : parts) {
    bytes += std::to_string(part.size()) + ':' + part;
  }
  return bytes;
}

texts unpacked(std::string_view bytes) {
  texts parts;
  while (!bytes.empty()) {
    const std::size_t colon = bytes.find(':');
    parts.emplace_back(bytes.substr(colon + 1, std::stoull(std::string{bytes.substr(0, colon)})));
    bytes.remove_prefix(colon + 1 + parts.back().size());
  }
  return parts;
}

struct contribution {
  std::string phase;
  std::optional<failure> trouble;
  std::string body;  // with trouble, its message

  [[nodiscard]] std::string encoded() const {
    return packed({phase, trouble ? std::to_string(static_cast<int>(*trouble)) : "", body});
  }

  static contribution decoded(std::string_view bytes) {
    texts parts = unpacked(bytes);
    return {parts.at(0),
            parts.at(1).empty() ? std::nullopt
                                : std::optional{static_cast<failure>(std::stoi(parts[1]))},
            std::move(parts.at(2))};
  }
};

contribution contribute(std::string_view phase, const std::function<std::string()>& work) {
  try {
    return {std::string{phase}, std::nullopt, work()};
  } catch (const error& problem) {
    if (broken()) {
      throw;
    }
    return {std::string{phase}, problem.kind(),
            fmt::format("rank {} on host {}: {}", own(), host_of(own()), problem.what())};
  }
}

contribution receive_from(int rank, int letter_tag, std::string_view phase) {
  std::optional<transport::letter> letter;
  wait_for(std::span{&rank, 1}, phase,
           [&] { return (letter = transport::collect(rank, letter_tag)).has_value(); });
  return contribution::decoded(letter->text);
}

using combiner = std::function<std::string(const texts&)>;

contribution lead(std::span<const int> others, contribution verdict, const combiner& combine) {
  texts bodies{verdict.body};
  for (const int rank : others) {
    contribution theirs = receive_from(rank, tag::to_leader, verdict.phase);
    if (theirs.phase != verdict.phase) {
      theirs = {
          verdict.phase, failure::setup,
          fmt::format("rank {} on host {} is at '{}', but rank {} is at '{}'. All ranks need the "
                      "same arguments",
                      rank, host_of(rank), theirs.phase, own(), verdict.phase)};
    }
    if (theirs.trouble && !verdict.trouble) {
      verdict = theirs;
    }
    bodies.push_back(std::move(theirs.body));
  }
  if (!verdict.trouble) {
    verdict.body = combine(bodies);
  }
  const std::string reply = verdict.encoded();
  for (const int rank : others) {
    transport::post(rank, tag::from_leader, reply);
  }
  wait_for(others, verdict.phase, transport::all_posted);
  return verdict;
}

std::string meet(std::span<const int> members, std::string_view phase,
                 const std::function<std::string()>& work, const combiner& combine) {
  contribution verdict = contribute(phase, work);
  if (own() == members.front()) {
    verdict = lead(members.subspan(1), std::move(verdict), combine);
  } else {
    transport::post(members.front(), tag::to_leader, verdict.encoded());
    verdict = receive_from(members.front(), tag::from_leader, phase);
  }
  if (verdict.trouble) {
    throw error{*verdict.trouble, verdict.body};
  }
  return std::move(verdict.body);
}

std::string bitwise_or(const texts& bodies) {
  std::string merged = bodies.front();
  for (const std::string& body : bodies) {
    for (std::size_t i = 0; i < std::min(merged.size(), body.size()); ++i) {
      merged[i] = static_cast<char>(merged[i] | body[i]);
    }
  }
  return merged;
}

}  // namespace

group::group() : members_(static_cast<std::size_t>(count())) {
  std::iota(members_.begin(), members_.end(), 0);
}

group::group(std::vector<int> members) : members_{std::move(members)} {
  std::sort(members_.begin(), members_.end());
  members_.erase(std::unique(members_.begin(), members_.end()), members_.end());
}

void group::merge_bytes(std::string_view phase, std::span<std::byte> bytes,
                        const std::function<void()>& work) const {
  if (members_.size() == 1) {
    work();
    if (count() > 1) {
      wait_for({}, phase, [] { return true; });  // answers those who wait for this rank
    }
    return;
  }
  auto* const letters = reinterpret_cast<char*>(bytes.data());
  const auto found = [&] {
    work();
    return std::string{std::string_view{letters, bytes.size()}};
  };
  meet(members_, phase, found, bitwise_or).copy(letters, bytes.size());
}

texts group::gather(std::string_view phase, const std::function<std::string()>& work) const {
  return members_.size() == 1 ? texts{work()} : unpacked(meet(members_, phase, work, packed));
}

}  // namespace crosswave::ranks
