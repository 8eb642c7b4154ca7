#include "api/runtime.hpp"

#include <map>
#include <mutex>
#include <random>
#include <utility>

#include "device/trace.hpp"
#include "group/caller.hpp"
#include "support/fail.hpp"
#include "support/settings.hpp"
#include "symmetric/node_heap.hpp"
#include "symmetric/private_heap.hpp"
#include "transport/table.hpp"

namespace gridloom::detail {
namespace {

/// Reporting a bad setting takes a communicator, and making that takes a timeout.
double startup_timeout(const ContextOptions& options) {
  try {
    return *resolve(options).timeout;
  } catch (const Error&) {
    return 600;
  }
}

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
  for (const Card& card : host.gather(mine)) {
    const bool is_shared = ++users[card.identity] > 1;
    survey.ranks_per_gpu = std::max(survey.ranks_per_gpu, users[card.identity]);
    if (!is_shared) survey.memory_bytes += card.memory_bytes;
    survey.time_sliced |= is_shared && !card.concurrent;
  }
  survey.ranks_per_gpu = static_cast<int>(world.max(survey.ranks_per_gpu));
  survey.time_sliced = !world.all(!survey.time_sliced);
  return survey;
}

struct Graveyard {
  std::mutex mutex;
  std::vector<Runtime*> runtimes;
};

Graveyard& graveyard() {
  static auto* const only = new Graveyard;
  return *only;
}

}  // namespace

std::shared_ptr<Runtime> Runtime::make(MPI_Comm comm, const ContextOptions& options) {
  auto world = group::Group::duplicate(comm, startup_timeout(options));
  if (world->rank() == 0) warn_of_unknown_variables();
  const ContextOptions agreed = agree_on_options(*world, options);
  group::all_or_none(*world, "Context", clear_graveyard);
  std::shared_ptr<Runtime> runtime(new Runtime(std::move(world), agreed), bury);
  return {runtime.get(), [runtime](Runtime*) mutable { group::dispose(std::move(runtime)); }};
}

Runtime::Runtime(std::shared_ptr<group::Group> world, const ContextOptions& options)
    : world_(std::move(world)), options_(options) {
  int gpu = -1;
  group::all_or_none(*world_, "Context", [&] {
    if (options_.memory == Memory::device) device::select(gpu = device::current());
    pool_ = std::make_unique<copy::ThreadPool>(gpu < 0 ? *options_.threads : 1);
  });

  auto members = world_->same_host();
  const GpuSurvey survey = gpu < 0 ? GpuSurvey{} : survey_gpus(*world_, *members, gpu);

  const bool one_host = members->size() == world_->size();
  if (*options_.ranks_per_node > 0)
    members = members->split(world_->rank() / *options_.ranks_per_node);
  node_ = std::make_unique<group::Node>(*world_, members);

  transport::Choice choice =
      transport::choose({*world_, options_, gpu, one_host, node_->size() < world_->size(),
                         survey.ranks_per_gpu, survey.time_sliced});
  options_.transport = choice.name;
  carrier_ = std::move(choice.carrier);
  device_heap_ = carrier_->make_heap(ledger_);
  try {
    share_memory(gpu, survey.memory_bytes);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::timeout) throw;
    const bool lost_peers = world_->max(node_->size()) > 1;
    if (lost_peers && world_->rank() == 0) {
      fmt::print(stderr,
                 "gridloom: ranks cannot map each other's memory, so all exchanges take "
                 "the network route. {}\n",
                 error.what());
    }
    host_heap_.reset();
    node_ = std::make_unique<group::Node>(*world_, world_->split(world_->rank()));
    options_.ranks_per_node = 1;
    if (gpu >= 0 && !device_heap_) device_heap_ = symmetric::make_private_heap(*world_, ledger_);
    share_memory(gpu, survey.memory_bytes);
  }

  // MPI may reuse a communicator that still holds messages of a failed plan.
  const std::uint64_t id = world_->max(world_->rank() == 0 ? std::random_device()() : 0);
  holdups_ = std::make_unique<exchange::Holdups>(notices_, id, world_->rank(), *options_.timeout);
  site_ = std::make_unique<exchange::Site>(exchange::Site{
      options_, *world_, notices_, *holdups_, ledger_, gpu < 0 ? *host_heap_ : *device_heap_,
      *host_heap_, *carrier_, *pool_, gpu, survey.time_sliced, id + 1});
  workspace_ = make_workspace();
}

void Runtime::share_memory(int gpu, std::int64_t gpu_bytes) {
  host_heap_ = symmetric::make_node_heap(*world_, *node_, ledger_, symmetric::host_pages(gpu >= 0));
  if (gpu < 0 || device_heap_) return;
  std::unique_ptr<symmetric::Pages> pages;
  group::all_or_none(*world_, "Context", [&] { pages = symmetric::device_pages(gpu_bytes); });
  device_heap_ = symmetric::make_node_heap(*world_, *node_, ledger_, std::move(pages));
}

// Host memory can go at once: this rank makes no more calls, and peers keep their own mappings. On
// a GPU, enqueued calls may be waiting for peers, and a destructor must not wait for them.
void Runtime::bury(Runtime* runtime) noexcept {
  if (!runtime->site_->on_device()) {
    delete runtime;
    return;
  }
  const std::lock_guard lock(graveyard().mutex);
  graveyard().runtimes.push_back(runtime);
}

void Runtime::clear_graveyard() {
  const std::lock_guard lock(graveyard().mutex);
  if (!graveyard().runtimes.empty()) group::complete_all();
  while (!graveyard().runtimes.empty()) {
    const device::Selected selected(graveyard().runtimes.back()->site_->gpu);
    device::synchronize_device();
    delete graveyard().runtimes.back();
    graveyard().runtimes.pop_back();
  }
}

std::optional<device::Selected> Runtime::select() const {
  if (!site_->on_device()) return std::nullopt;
  return std::optional<device::Selected>(std::in_place, site_->gpu);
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
    clear_graveyard();
    check(shared);
  });
  collect();
}

void Runtime::collect() {
  ledger_.collect(*world_, [&] {
    if (!site_->on_device()) return;
    group::complete_all();
    device::synchronize_device();
  });
  site_->heap.trim();
}

std::shared_ptr<exchange::Workspace> Runtime::make_workspace() {
  std::shared_ptr<exchange::Workspace> workspace;
  const int serial = workspaces_made_++;
  group::all_or_none(*world_, "Workspace",
                     [&] { workspace = std::make_shared<exchange::Workspace>(*site_, serial); });
  return workspace;
}

std::shared_ptr<exchange::Executor> Runtime::make_plan(const exchange::Request& request) {
  const device::Range range(request.name.c_str());
  const device::Range phase("plan");
  auto plan = enter(std::make_shared<exchange::Executor>(*site_, request));
  collect();  // The workspace that this plan outgrew.
  return plan;
}

void Runtime::synchronize(Stream stream) {
  if (!site_->on_device()) return;
  const device::Selected selected(site_->gpu);
  // Started plans and MPI need this thread meanwhile. Every wait in the stream bounds itself.
  group::Patience patience;
  group::wait_until([&] {
    if (patience.idle_seconds() > 1e-3) {
      notices_.poll();
      holdups_->spread();
    }
    return device::is_idle(stream);
  });
  if (unheard_) throw Error(*std::exchange(unheard_, std::nullopt));
  for (const auto& [source, take_news] : reporters_) {
    if (const auto news = take_news()) throw Error(*news);
  }
}

void Runtime::close() {
  if (closed_) return;
  const auto selected = select();
  construct("Context::close", [&](group::Shared&) { group::complete_all(); });
  closed_ = true;
  workspace_.reset();
  collect();
}

}  // namespace gridloom::detail
