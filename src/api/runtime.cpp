#include "api/runtime.hpp"

#include <cstdio>
#include <map>
#include <random>
#include <utility>

#include "api/dropped_runtimes.hpp"
#include "device/trace.hpp"
#include "group/caller.hpp"
#include "support/fail.hpp"
#include "support/settings.hpp"
#include "symmetric/sharing.hpp"
#include "transport/table.hpp"

namespace gridloom::detail {
namespace {

ContextOptions agree_on_options(group::Group& world, const ContextOptions& given) {
  ContextOptions options;
  group::agree(world, "Context", [&](group::Shared& shared) {
    options = resolve(given);
    shared.add("memory", to_string(options.memory));
    for (const Setting& setting : settings()) {
      if (!setting.collective) continue;
      shared.add(setting.option, fmt::format("{} ({})", setting.write(options), setting.variable));
    }
    const std::string why = options.memory == Memory::device ? device::why_unavailable() : "";
    if (!why.empty()) fail(ErrorKind::unsupported, "memory = device needs a GPU, but {}", why);
  });
  return options;
}

struct GpuSurvey {
  std::int64_t memory_bytes = 0;
  int ranks_per_gpu = 0;
  bool time_sliced = false;
  device::Sharing sharing{};
};

GpuSurvey survey_gpus(group::Group& world, group::Group& host, int gpu) {
  struct Card {
    std::uint64_t identity;
    std::int64_t memory_bytes;
    bool concurrent;
  } mine{};
  group::all_or_none(world, "Context", [&] {
    const device::Properties properties = device::properties(gpu);
    mine = {properties.identity, properties.memory_bytes, properties.concurrent_processes};
  });

  GpuSurvey survey;
  std::map<std::uint64_t, int> users;
  const std::vector<Card> cards = host.gather(mine);
  for (const Card& card : cards) {
    const bool is_shared = ++users[card.identity] > 1;
    survey.ranks_per_gpu = std::max(survey.ranks_per_gpu, users[card.identity]);
    if (!is_shared) survey.memory_bytes += card.memory_bytes;
    survey.time_sliced |= is_shared && !card.concurrent;
  }
  const auto is_mine = [&](const Card& card) { return card.identity == mine.identity; };
  survey.sharing = {
      users[mine.identity],
      static_cast<int>(std::count_if(cards.begin(), cards.begin() + host.rank(), is_mine)),
      mps_percentage() / 100};
  survey.ranks_per_gpu = static_cast<int>(world.max(survey.ranks_per_gpu));
  survey.time_sliced = !world.all(!survey.time_sliced);
  return survey;
}

/// Collective. The size of a node, if the nodes are equal runs of ranks, and otherwise 1.
int common_run(group::Group& world, const std::vector<int>& node) {
  const auto run = static_cast<int>(world.max(std::ssize(node)));
  const bool is_run = node.front() % run == 0 && node.back() - node.front() < std::ssize(node);
  return world.all(is_run) ? run : 1;
}

}  // namespace

std::shared_ptr<Runtime> Runtime::make(std::shared_ptr<group::Group> world,
                                       const ContextOptions& options) {
  if (world->rank() == 0) warn_of_unknown_variables();
  const ContextOptions agreed = agree_on_options(*world, options);
  group::all_or_none(*world, "Context", destroy_dropped_runtimes);
  return keep(std::unique_ptr<Runtime>(new Runtime(std::move(world), agreed)));
}

Runtime::Runtime(std::shared_ptr<group::Group> world, const ContextOptions& options)
    : world_(std::move(world)), options_(options) {
  int gpu = -1;
  group::all_or_none(*world_, "Context", [&] {
    if (options_.memory == Memory::device) device::select(gpu = device::current());
    pool_ = std::make_unique<kernels::ThreadPool>(gpu < 0 ? *options_.threads : 1);
  });

  const auto host = world_->same_host();
  const GpuSurvey survey = gpu < 0 ? GpuSurvey{} : survey_gpus(*world_, *host, gpu);
  if (gpu < 0) memory_limit_ = std::make_unique<symmetric::MemoryLimit>(*world_, host);

  const int run = *options_.ranks_per_node;
  auto node = std::make_shared<const group::Node>(
      *world_, run > 0 ? host->split(world_->rank() / run) : host);
  ranks_per_node_ = common_run(*world_, node->ranks());
  const bool had_peers = node->size() > 1;
  host_heap_ = symmetric::share_memory(
      *world_, node, retire_list_,
      [&] { return symmetric::host_pages(gpu >= 0, *options_.huge_pages); }, memory_limit_.get());

  // A transport may bring the GPU's heap. So ours is made first only where it decides whether there
  // is a network route, on which the choice of a transport depends.
  const auto share_gpus = [&] {
    return symmetric::share_device_memory(*world_, node, retire_list_, survey.memory_bytes);
  };
  const auto spans_nodes = [&](const symmetric::Heap& heap) {
    return std::ssize(heap.mapped_ranks()) < world_->size();
  };
  if (gpu >= 0 && !spans_nodes(*host_heap_)) device_heap_ = share_gpus();
  transport::Choice choice =
      transport::choose({*world_, options_, gpu, host->size() == world_->size(),
                         spans_nodes(device_heap_ ? *device_heap_ : *host_heap_),
                         survey.ranks_per_gpu, survey.time_sliced});
  options_.transport = choice.name;
  backend_ = std::move(choice.backend);
  if (auto brought = backend_->make_heap(retire_list_)) {
    device_heap_ = std::move(brought);
  } else {
    if (gpu >= 0 && !device_heap_) device_heap_ = share_gpus();
    const bool is_alone = (gpu < 0 ? host_heap_ : device_heap_)->mapped_ranks().size() == 1;
    if (world_->all(is_alone) && !world_->all(!had_peers)) options_.ranks_per_node = 1;
  }

  // MPI may reuse a communicator that still holds messages of a failed plan.
  const std::uint64_t id = world_->max(world_->rank() == 0 ? std::random_device()() : 0);
  wait_graph_ =
      std::make_unique<executor::WaitGraph>(*world_, notices_, id, node->ranks(), gpu >= 0);
  symmetric::Heap& heap = gpu < 0 ? *host_heap_ : *device_heap_;
  const schedule::Machine machine{{world_->size(), common_run(*world_, heap.mapped_ranks())},
                                  heap.mapped_ranks(),
                                  options_.memory,
                                  *options_.sync,
                                  backend_->abilities(),
                                  *options_.chunk_bytes};
  resources_ = std::make_unique<executor::Resources>(executor::Resources{
      options_, *world_, notices_, *wait_graph_, retire_list_, heap, *host_heap_, *backend_, *pool_,
      gpu, survey.time_sliced, survey.sharing, machine, id + 1});
  workspace_ = make_workspace();
}

std::optional<device::Selected> Runtime::select() const {
  if (!resources_->on_device()) return std::nullopt;
  return std::optional<device::Selected>(std::in_place, resources_->gpu);
}

void Runtime::require_open() const {
  group::refuse_forked_child();
  if (closed_) {
    fail(ErrorKind::invalid_state, "on rank {}, the context has been closed", world_->rank());
  }
}

void Runtime::construct(const std::string& subject,
                        const std::function<void(group::Shared&)>& check) {
  require_open();
  group::agree(*world_, subject, [&](group::Shared& shared) {
    destroy_dropped_runtimes();
    check(shared);
  });
  collect();
}

void Runtime::collect() {
  retire_list_.collect(*world_, [&] {
    if (!resources_->on_device()) return;
    group::complete_all();
    device::synchronize_device();
  });
  resources_->heap.trim();
}

std::shared_ptr<executor::Workspace> Runtime::make_workspace() {
  std::shared_ptr<executor::Workspace> workspace;
  const int serial = workspaces_made_++;
  group::all_or_none(*world_, "Workspace", [&] {
    workspace = std::make_shared<executor::Workspace>(*resources_, serial);
  });
  return workspace;
}

std::shared_ptr<executor::Executor> Runtime::make_plan(executor::PlanRequest request) {
  const device::Range range(request.name.c_str());
  const device::Range phase("plan");
  auto plan = enter(std::make_shared<executor::Executor>(*resources_, std::move(request)));
  collect();  // The workspace that this plan outgrew.
  return plan;
}

void Runtime::synchronize(Stream stream) {
  group::refuse_forked_child();
  if (!resources_->on_device()) return;
  const device::Selected selected(resources_->gpu);
  // Started plans and MPI need this thread meanwhile. Every wait in the stream bounds itself.
  group::IdleTimer timer;
  group::wait_until([&] {
    if (timer.idle_seconds() > 1e-3) {
      notices_.poll();
      wait_graph_->spread();
    }
    return device::is_idle(stream);
  });
  if (const auto error = take_unheard()) throw Error(*error);
}

std::optional<Error> Runtime::take_unheard() {
  if (unheard_) return std::exchange(unheard_, std::nullopt);
  for (const auto& [source, take_news] : reporters_) {
    if (auto news = take_news()) return news;
  }
  return std::nullopt;
}

void Runtime::print_unheard() noexcept {
  while (const auto error = take_unheard()) {
    std::fprintf(stderr,
                 "gridloom: a call failed, and the program never heard of it, so its results are "
                 "wrong: %s\n",
                 error->what());
  }
}

void Runtime::close() {
  if (closed_) return;
  require_open();
  const auto selected = select();
  std::optional<Error> failure;
  try {
    construct("Context::close", [&](group::Shared&) {
      group::complete_all();
      if (resources_->on_device()) device::synchronize_device();
    });
    closed_ = true;
    workspace_.reset();
    collect();
  } catch (const Error& error) {
    failure = error;
  }
  // A plan's error says more than what closing made of its cause, and the first says the most.
  if (auto first = take_unheard()) failure = std::move(first);
  while (take_unheard()) {
  }
  if (failure) throw Error(*failure);
}

}  // namespace gridloom::detail
