#include "queue/flawed_queue.hpp"
#include "queue/tokens.hpp"

#include <crosswave/crosswave.hpp>
#include <crosswave/queue/storage.hpp>

namespace crosswave::unit {
namespace {

template <class Queue>
struct follow_script {
  using token_type = typename Queue::token_type;

  Queue queue;
  token_numbers<token_type> numbers;
  std::span<const script_step> steps;
  std::uint32_t* answers;

  CROSSWAVE_DEVICE void operator()(thread self) const {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const script_step step = load(steps[i]);
      if (step.wave == self.rank() / wave_width() && (step.group & own_lane()) != 0) {
        store(answers[i * script_log::lanes + lane_id()], perform(step));
      }
      block_barrier();
    }
  }

  [[nodiscard]] CROSSWAVE_DEVICE std::uint32_t perform(const script_step& step) const {
    const token_type token = numbers.token(step.first_token + rank_among(step.group));
    switch (step.call) {
      case queue_call::enqueue:
        return answer(queue.enqueue(step.group, token), script_log::accepted);
      case queue_call::try_enqueue:
        return answer(queue.try_enqueue(step.group, token), script_log::accepted);
      case queue_call::dequeue:
        return answer(queue.dequeue(step.group));
      case queue_call::try_dequeue:
        return answer(queue.try_dequeue(step.group));
      default:
        const lease<token_type> held = step.call == queue_call::borrow
                                           ? queue.borrow(step.group)
                                           : queue.try_borrow(step.group);
        return answer({held.token, queue.give_back(held)});
    }
  }

  [[nodiscard]] constexpr std::uint32_t answer(const dequeued<token_type>& taken) const {
    return answer(taken.status, numbers.number(taken.token));
  }

  static constexpr std::uint32_t answer(queue_status status, std::uint32_t if_done) {
    if (status == queue_status::done) {
      return if_done;
    }
    return status == queue_status::refused ? script_log::refused : script_log::timed_out;
  }
};

}  // namespace

template <class Token>
script_log run_script(const device& gpu, const script_trial& trial) {
  const queue_storage<Token, buffer> storage{
      gpu,
      trial.capacity,
      {.use = queue_use::per_lane, .tickets_before_wrap = trial.tickets_before_wrap}};
  const buffer<script_step> steps{gpu, trial.steps};
  const buffer<std::uint32_t> answers{
      gpu, std::vector(steps.size() * script_log::lanes, script_log::absent)};
  const token_numbers<Token> numbers{answers.data()};
  const auto run = [&]<class Queue>(const Queue& queue) {
    run_kernel(gpu, {.grid = {1}, .block = {trial.threads}},
               follow_script<Queue>{queue, numbers, steps.view(), answers.data()});
  };
  if (trial.flaw == queue_flaw::none) {
    run(storage.queue(trial.timeout));
  } else if constexpr (std::is_same_v<Token, int>) {
    run(flawed_queue{storage.queue(trial.timeout), trial.flaw});
  }
  try {
    return {answers.read(), numbers.numbers(storage.state().tokens)};
  } catch (const error& problem) {
    if (problem.kind() != failure::timed_out) {
      throw;
    }
    return {answers.read(), {}, true};
  }
}

template script_log run_script<std::uint16_t>(const device&, const script_trial&);
template script_log run_script<int>(const device&, const script_trial&);
template script_log run_script<std::uint32_t*>(const device&, const script_trial&);
template script_log run_script<small_struct>(const device&, const script_trial&);

}  // namespace crosswave::unit
