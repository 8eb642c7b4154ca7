// The operations of a line that come before and after its DFT, for any type of number.
#pragma once

#include "kernels/fft/line.hpp"

namespace gridloom::kernels {

template <class Number>
GRIDLOOM_ARITHMETIC Complex<Number> complex_at(const Number* place) {
  return {place[0], place[1]};
}

template <class Number>
GRIDLOOM_ARITHMETIC void put(Number* place, const Complex<Number>& value) {
  place[0] = value.re;
  place[1] = value.im;
}

template <class Number, class Real>
GRIDLOOM_ARITHMETIC void apply(const Scales<Real>& scales, Number* buffer) {
  for (const auto& [from, to, factor] : scales.terms) buffer[to] = buffer[from] * factor;
}

template <class Number, class Real>
GRIDLOOM_ARITHMETIC void apply(const Products<Real>& products, Number* buffer) {
  for (const auto& [from, to, factor] : products.terms) {
    const Complex<Number> product = complex_at(buffer + from) * factor;
    put(buffer + to, products.conjugates ? conjugate(product) : product);
  }
}

template <class Number, class Real>
GRIDLOOM_ARITHMETIC void apply(const Pairs<Real>& pairs, Number* buffer) {
  for (const auto& [from, to, factor] : pairs.terms) {
    const Complex<Number> a = complex_at(buffer + from);
    const Complex<Number> b = conjugate(complex_at(buffer + to));
    const Complex<Number> d = (a - b) * factor;
    put(buffer + from, b + d);
    put(buffer + to, {a.re - d.re, d.im - a.im});
  }
}

template <class Number>
GRIDLOOM_ARITHMETIC void apply(const Zeros& zeros, Number* buffer) {
  for (const Place place : zeros.places) buffer[place] = Number{};
}

}  // namespace gridloom::kernels
