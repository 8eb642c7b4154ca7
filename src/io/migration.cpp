// A rank's first rows are at *home*, in any order. Those that have arrived are *away*, in one run
// for each sender.
//
// In each round, a rank takes a bufferful of its home rows, sorts them by their targets, and tells
// those how many they are. It posts all messages for them, which fit at once, and only then waits
// for any. So the away rows can go a bufferful at a time, and nothing deadlocks.
#include <gridloom/migration.hpp>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <optional>
#include <unordered_map>

#include "api/access.hpp"
#include "group/progress.hpp"
#include "io/call.hpp"
#include "io/staging.hpp"
#include "support/fail.hpp"

namespace gridloom::io {

struct Partner {
  int rank = 0;
  std::int64_t rows = 0;
  std::int64_t first = 0;  ///< Among the away rows, or in a buffer.
};

/// Both lists of partners have this rank too, if any rows stay.
struct RowTable {
  std::vector<Partner> targets;
  std::vector<int> target_of_row;  ///< An index into `targets`.
  std::vector<Partner> sources;    ///< By rank.
  std::int64_t away_rows = 0;
};

namespace {

/// Turns the ranks in `target_of_row` into indices.
void find_targets(RowTable& table, const group::Group& world) {
  std::unordered_map<int, int> indices;
  int index = -1;
  for (int& entry : table.target_of_row) {
    if (index < 0 || entry != table.targets[index].rank) {
      const auto [found, is_new] = indices.try_emplace(entry, static_cast<int>(indices.size()));
      if (is_new) {
        check_rank(fmt::format("ranks[{}]", &entry - table.target_of_row.data()).c_str(), entry,
                   world);
        table.targets.push_back({entry});
      }
      index = found->second;
    }
    ++table.targets[index].rows;
    entry = index;
  }
}

/// Collective. Each rank writes to its targets, and all listen until as many messages have been
/// heard as were sent. So no rank needs a list of all the others.
void find_sources(RowTable& table, group::Group& world) {
  std::map<int, std::int64_t> rows_from;
  std::int64_t balance = 0;
  for (const Partner& target : table.targets) {
    if (target.rank == world.rank()) {
      rows_from[target.rank] = target.rows;
    } else {
      post(world, group::message_tag, std::as_bytes(std::span(&target.rows, 1)), {&target.rank, 1});
      ++balance;
    }
  }
  const auto all_have_heard = [&] {
    std::int64_t rows = 0;
    while (const auto sender =
               poll(world, group::message_tag, std::as_writable_bytes(std::span(&rows, 1)))) {
      rows_from[*sender] = rows;
      --balance;
    }
    std::int64_t unheard = balance;
    world.reduce({&unheard, 1}, group::Reduction::sum);
    return unheard == 0;
  };
  if (!group::wait_until(all_have_heard, world.timeout())) {
    fail(ErrorKind::timeout,
         "it waited {} s for a count of rows that never came (GRIDLOOM_TIMEOUT sets the limit)",
         world.timeout());
  }
  for (const auto& [rank, rows] : rows_from) {
    table.sources.push_back({rank, rows, table.away_rows});
    table.away_rows += rows;
  }
}

struct Rows {
  std::byte* data = nullptr;
  bool on_gpu = false;
};

/// Moves one array, in either direction.
class RowMover {
 public:
  /// `unsorted` serves only home rows on a GPU.
  enum Buffer { unsorted, sorted, away_messages, buffers };

  RowMover(detail::Runtime& runtime, const RowTable& table, Rows home, Rows away,
           std::int64_t row_bytes, std::int64_t rows_per_buffer, Stream stream)
      : world_(runtime.world()),
        table_(table),
        home_(home),
        away_(away),
        row_bytes_(row_bytes),
        capacity_(rows_per_buffer),
        staging_(runtime.resources(), buffers,
                 std::min(capacity_, std::max(std::ssize(table.target_of_row), table.away_rows)) *
                     row_bytes,
                 false, stream),
        unsent_(table.targets),
        unheard_(table.sources) {}

  void run(bool is_forward) {
    for (std::int64_t first = 0; first < std::ssize(table_.target_of_row) || !unheard_.empty();
         first += capacity_) {
      plan_round(first);
      is_forward ? send_round() : return_round();
    }
  }

  void finish() const { staging_.finish(); }

 private:
  using Runs = std::vector<Partner>;

  /// Cuts the round's rows into runs. Partners swap counts until they have no rows left to move.
  void plan_round(std::int64_t first) {
    const std::span all(table_.target_of_row);
    first_ = std::min(first, std::ssize(all));
    round_ = all.subspan(first_, std::min(capacity_, std::ssize(all) - first_));

    const auto counts =
        std::make_shared<std::vector<std::int64_t>>(unsent_.size() + unheard_.size());
    for (const int target : round_) ++(*counts)[target];
    group::Messages messages(world_, counts);
    home_runs_.clear();
    std::int64_t* count = counts->data();
    std::int64_t packed = 0;
    for (Partner& target : unsent_) {
      if (target.rank == world_.rank()) {
        staying_ = {target.rank, *count, packed};
      } else if (target.rows > 0) {
        messages.send(target.rank, std::as_bytes(std::span(count, 1)));
      }
      home_runs_.push_back({target.rank, *count, packed});
      target.rows -= *count;
      packed += *count++;
    }
    const std::int64_t* heard = count;
    for (const Partner& source : unheard_) {
      if (source.rank == world_.rank()) {
        *count = staying_.rows;
      } else {
        messages.receive(source.rank, std::as_writable_bytes(std::span(count, 1)));
      }
      ++count;
    }
    messages.wait();

    away_runs_.clear();
    packed = capacity_;
    for (Partner& source : unheard_) {
      const Partner run{source.rank, *heard++, source.first};
      source.rows -= run.rows;
      source.first += run.rows;
      if (run.rank == world_.rank()) {
        staying_away_ = run.first;
      } else if (run.rows > 0) {
        if (packed + run.rows > capacity_) {
          away_runs_.emplace_back();
          packed = 0;
        }
        away_runs_.back().push_back(run);
        packed += run.rows;
      }
    }
    std::erase_if(unheard_, [](const Partner& source) { return source.rows == 0; });
  }

  void send_round() {
    std::byte* const rows = home_.on_gpu ? staging_.buffer(unsorted) : at(home_.data, first_);
    if (home_.on_gpu) copy(rows, at(home_.data, first_), std::ssize(round_), true);
    for_each_home_run([&](std::int64_t row, std::byte* packed, std::int64_t count) {
      std::memcpy(packed, at(rows, row), count * row_bytes_);
    });
    group::Messages departures = post_home(true);
    copy(at(away_.data, staying_away_), at(staging_.buffer(sorted), staying_.first), staying_.rows,
         away_.on_gpu);
    for (const Runs& runs : away_runs_) {
      group::Messages arrivals = staging_.messages(world_);
      for_each_away_run(runs, [&](const Partner& run, std::byte* packed) {
        arrivals.receive(run.rank, bytes(packed, run.rows));
      });
      arrivals.wait();
      for_each_away_run(runs, [&](const Partner& run, const std::byte* packed) {
        copy(at(away_.data, run.first), packed, run.rows, away_.on_gpu);
      });
    }
    departures.wait();
  }

  void return_round() {
    group::Messages arrivals = post_home(false);
    for (const Runs& runs : away_runs_) {
      group::Messages departures = staging_.messages(world_);
      for_each_away_run(runs, [&](const Partner& run, std::byte* packed) {
        copy(packed, at(away_.data, run.first), run.rows, away_.on_gpu);
        departures.send(run.rank, bytes(packed, run.rows));
      });
      departures.wait();
    }
    copy(at(staging_.buffer(sorted), staying_.first), at(away_.data, staying_away_), staying_.rows,
         away_.on_gpu);
    arrivals.wait();
    std::byte* const rows = home_.on_gpu ? staging_.buffer(unsorted) : at(home_.data, first_);
    for_each_home_run([&](std::int64_t row, const std::byte* packed, std::int64_t count) {
      std::memcpy(at(rows, row), packed, count * row_bytes_);
    });
    if (home_.on_gpu) copy(at(home_.data, first_), rows, std::ssize(round_), true);
  }

  [[nodiscard]] group::Messages post_home(bool sends) const {
    group::Messages messages = staging_.messages(world_);
    for (const Partner& run : home_runs_) {
      if (run.rank == world_.rank() || run.rows == 0) continue;
      const auto packed = bytes(at(staging_.buffer(sorted), run.first), run.rows);
      sends ? messages.send(run.rank, packed) : messages.receive(run.rank, packed);
    }
    return messages;
  }

  /// Visits the round's neighbouring rows that have one target, and their place among the sorted.
  template <class Visit>
  void for_each_home_run(const Visit& visit) const {
    Runs next = home_runs_;
    for (std::int64_t row = 0, end = 0; row < std::ssize(round_); row = end) {
      while (end < std::ssize(round_) && round_[end] == round_[row]) ++end;
      std::int64_t& place = next[round_[row]].first;
      visit(row, at(staging_.buffer(sorted), place), end - row);
      place += end - row;
    }
  }

  template <class Visit>
  void for_each_away_run(const Runs& runs, const Visit& visit) const {
    std::byte* packed = staging_.buffer(away_messages);
    for (const Partner& run : runs) {
      visit(run, packed);
      packed = at(packed, run.rows);
    }
  }

  [[nodiscard]] std::byte* at(std::byte* rows, std::int64_t row) const {
    return rows + row * row_bytes_;
  }
  [[nodiscard]] std::span<std::byte> bytes(std::byte* rows, std::int64_t count) const {
    return {rows, at(rows, count)};
  }
  void copy(std::byte* to, const std::byte* from, std::int64_t rows, bool on_gpu) {
    staging_.copy(to, from, rows * row_bytes_, on_gpu);
  }

  const group::Group& world_;
  const RowTable& table_;
  Rows home_;
  Rows away_;
  std::int64_t row_bytes_;
  std::int64_t capacity_;
  Staging staging_;
  /// What later rounds have to move.
  Runs unsent_;
  Runs unheard_;

  // The present round.
  std::int64_t first_ = 0;
  std::span<const int> round_;
  Runs home_runs_;               ///< One for each target, in the sorted buffer.
  std::vector<Runs> away_runs_;  ///< In bufferfuls.
  Partner staying_;              ///< In the sorted buffer.
  std::int64_t staying_away_ = 0;
};

}  // namespace
}  // namespace gridloom::io

namespace gridloom {

struct Migration::State {
  Context context;
  MigrationOptions options;
  io::RowTable table{};
  /// Tells it from the context's other migrations.
  std::int64_t serial = 0;

  void move(bool is_forward, detail::Field in, detail::Field out, std::int64_t row_bytes,
            Stream stream) const;
};

void Migration::State::move(bool is_forward, detail::Field in, detail::Field out,
                            std::int64_t row_bytes, Stream stream) const {
  detail::Runtime& runtime = *detail::Access::runtime(context);
  const auto admit = [&](const char* name, detail::Field array, bool is_home, bool is_written) {
    const std::size_t rows = is_home ? table.target_of_row.size() : table.away_rows;
    if (array.count != rows) {
      refuse("{} has {} rows, but {} {}", name, array.count,
             is_home ? "ranks has" : "the number that arrive here is", rows);
    }
    const executor::Use use(array.data, static_cast<std::int64_t>(rows) * row_bytes, is_written);
    return std::pair(io::Rows{static_cast<std::byte*>(const_cast<void*>(array.data)),
                              io::check_memory(runtime, name, use, stream)},
                     use);
  };

  std::optional<io::RowMover> mover;
  const io::Call call(
      context, is_forward ? "migrate" : "Migration::back", [&](group::Shared& shared) {
        if (row_bytes < 0) refuse("row_bytes = {} must not be negative", row_bytes);
        const std::int64_t capacity = io::items_per_buffer(
            options.staging_bytes, io::RowMover::buffers, std::max<std::int64_t>(row_bytes, 1));
        const auto [from, read] = admit("the input", in, is_forward, false);
        const auto [to, written] = admit("the output", out, !is_forward, true);
        if (overlap(read, written)) refuse("the output overlaps the input");
        io::await_stream(runtime, stream);
        mover.emplace(runtime, table, is_forward ? from : to, is_forward ? to : from, row_bytes,
                      capacity, stream);
        shared.add("the migration's number", serial);
        shared.add("bytes in a row", row_bytes);
      });
  if (row_bytes == 0) return;
  call.exchange([&] { mover->run(is_forward); });
  call.on_all([&] { mover->finish(); });
}

Migration::Migration(const Context& context, std::span<const int> ranks,
                     const MigrationOptions& options, Stream stream) {
  detail::Runtime& runtime = *detail::Access::runtime(context);
  std::shared_ptr<State> state;
  const io::Call call(context, "migrate", [&](group::Shared& shared) {
    const executor::Use use(ranks.data(), static_cast<std::int64_t>(ranks.size_bytes()), false);
    const bool on_gpu = io::check_memory(runtime, "ranks", use, stream);
    io::await_stream(runtime, stream);
    state = std::make_shared<State>(State{context, options});
    std::vector<int>& copied = state->table.target_of_row;
    if (on_gpu) {
      copied.resize(ranks.size());
      device::copy(copied.data(), ranks.data(), use.bytes, stream);
      device::synchronize(stream);
    } else {
      copied.assign(ranks.begin(), ranks.end());
    }
    io::find_targets(state->table, runtime.world());
    shared.add("staging_bytes", options.staging_bytes);
  });
  call.exchange([&] { io::find_sources(state->table, call.world()); });
  static std::atomic<std::int64_t> made = 0;
  state->serial = call.world().max(call.world().rank() == 0 ? ++made : 0);
  state_ = std::move(state);
}

std::int64_t Migration::rows_before() const { return std::ssize(state_->table.target_of_row); }
std::int64_t Migration::rows_after() const { return state_->table.away_rows; }

void Migration::forward_rows(detail::Field in, detail::Field out, std::int64_t row_bytes,
                             Stream stream) const {
  state_->move(true, in, out, row_bytes, stream);
}

void Migration::back_rows(detail::Field in, detail::Field out, std::int64_t row_bytes,
                          Stream stream) const {
  state_->move(false, in, out, row_bytes, stream);
}

}  // namespace gridloom
