#include "exchanges.hpp"

namespace gridloom::decomp2d {

void Exchanges::transpose(const Grid& grid, int from, int to, const Field& in, const Field& out) {
  decomposition_.check_shape(in, grid, from);
  decomposition_.check_shape(out, grid, to);
  huge_pages_.prefer_if_fresh(out);
  const ProcessGrid& ranks = decomposition_.ranks();
  if (ranks.parts(from, to) == 1 && ranks.parts(to, from) == 1) return copy(in, out);

  const Key key{grid, from, to, in.element.bytes()};
  auto entry = transposes_.find(key);
  if (entry == transposes_.end()) {
    const Layout source = decomposition_.layout(grid, from);
    const Layout target = decomposition_.layout(grid, to);
    entry = transposes_
                .try_emplace(key, decomposition_.context(), source, target, in.element.bytes(),
                             TransposeOptions{}, detail::PlanTerms{.tight = true})
                .first;
  }
  const Contiguous source(in);
  const Contiguous target(out);
  const detail::Field input = source.input();
  const detail::Field output = target.output();
  entry->second.run_fields({&input, 1}, {&output, 1}, {});
  target.store();
}

void Exchanges::update_halo(const Grid& grid, int pencil, int level, const Field& in,
                            const Field& out) {
  Extents halo = Extents::filled(3, level);
  halo[pencil] = 0;
  huge_pages_.prefer_if_fresh(out);
  copy(in, out.section(halo, in.shape));

  const Key key{grid, pencil, level, in.element.bytes()};
  auto entry = halos_.find(key);
  if (entry == halos_.end()) {
    entry =
        halos_
            .try_emplace(key, decomposition_.context(), decomposition_.layout(grid, pencil, halo),
                         in.element.bytes(), HaloOptions{.periodic = decomposition_.periodic()},
                         detail::PlanTerms{.tight = true})
            .first;
  }
  const detail::Field field = Contiguous(out).output();
  entry->second.run_fields({&field, 1}, {&field, 1}, {});
}

}  // namespace gridloom::decomp2d
