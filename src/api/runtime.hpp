#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gridloom/options.hpp>
#include <gridloom/pencils.hpp>

#include "executor/executor.hpp"
#include "executor/resources.hpp"
#include "executor/workspace.hpp"
#include "geometry/process_grid.hpp"
#include "group/agreement.hpp"
#include "symmetric/memory_limit.hpp"

namespace gridloom::detail {

/// What stands behind a Context. Every public object keeps it alive, and it owns all that they use.
class Runtime {
 public:
  /// Collective.
  static std::shared_ptr<Runtime> make(std::shared_ptr<group::Group> world,
                                       const ContextOptions& options);

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  [[nodiscard]] const ContextOptions& options() const { return options_; }
  [[nodiscard]] group::Group& world() const { return *world_; }
  [[nodiscard]] executor::Resources& resources() { return *resources_; }
  [[nodiscard]] std::int64_t workspace_bytes() const {
    return workspace_ ? workspace_->bytes() : 0;
  }
  [[nodiscard]] const std::shared_ptr<executor::Workspace>& workspace() const { return workspace_; }

  /// The same on all ranks. Nodes that are not equal runs of ranks count as single ranks.
  [[nodiscard]] geometry::Topology topology(RankOrder order) const {
    return {world_->size(), ranks_per_node_, order == RankOrder::column_major};
  }

  /// Makes the context's GPU current while the result lives.
  [[nodiscard]] std::optional<device::Selected> select() const;

  /// Collective, and the start of every constructor: agrees on the arguments as group::agree does,
  /// and releases what all ranks have retired.
  void construct(const std::string& subject, const std::function<void(group::Shared&)>& check);

  /// Collective, after `construct`.
  std::shared_ptr<executor::Workspace> make_workspace();
  std::shared_ptr<executor::Executor> make_plan(executor::PlanRequest request);

  /// Enters something that can fail on the GPU into the retire list, and has `synchronize` ask it.
  /// Returns the reference to keep, as RetireList::enter does.
  template <class Fallible>
  std::shared_ptr<Fallible> enter(const std::shared_ptr<Fallible>& shared) {
    Fallible* const entered = shared.get();
    reporters_[entered] = [entered] { return entered->take_news(); };
    return retire_list_.enter(shared, [this, entered] {
      if (auto news = entered->take_news(); !unheard_) unheard_ = std::move(news);
      entered->release();
      reporters_.erase(entered);
    });
  }

  int count_array() { return ++arrays_made_; }
  int count_plan() { return ++plans_made_; }

  void require_open() const;
  void synchronize(Stream stream);
  void close();
  /// Prints the errors of plans that no call has raised.
  void print_unheard() noexcept;

 private:
  Runtime(std::shared_ptr<group::Group> world, const ContextOptions& options);

  std::optional<Error> take_unheard();
  void collect();

  // In the order in which they depend on each other.
  std::shared_ptr<group::Group> world_;
  ContextOptions options_;
  group::Notices notices_{*world_};
  std::unique_ptr<executor::WaitGraph> wait_graph_;
  std::unique_ptr<kernels::ThreadPool> pool_;
  std::unique_ptr<symmetric::MemoryLimit> memory_limit_;  ///< Null on a GPU.
  std::unique_ptr<transport::TransportBackend> backend_;
  std::unique_ptr<symmetric::Heap> host_heap_;
  std::unique_ptr<symmetric::Heap> device_heap_;
  std::unique_ptr<executor::Resources> resources_;
  group::RetireList retire_list_;
  std::shared_ptr<executor::Workspace> workspace_;

  int ranks_per_node_ = 1;
  int workspaces_made_ = 0;
  int arrays_made_ = 0;
  int plans_made_ = 0;
  std::map<const void*, std::function<std::optional<Error>()>> reporters_;
  /// The error of a plan that was released before anyone asked.
  std::optional<Error> unheard_;
  bool closed_ = false;
};

}  // namespace gridloom::detail
