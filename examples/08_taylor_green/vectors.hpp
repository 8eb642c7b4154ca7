// Vectors of real or complex components, and fields of them.
#pragma once

#include "common/kernel.hpp"

namespace taylor_green {

using namespace example;

template <class T>
struct Vector {
  T x, y, z;
};

template <class T>
ANYWHERE Vector<T> operator+(Vector<T> a, Vector<T> b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class T>
ANYWHERE Vector<T> operator-(Vector<T> a, Vector<T> b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class T>
ANYWHERE Vector<T> operator*(double a, Vector<T> b) {
  return {a * b.x, a * b.y, a * b.z};
}

template <class T>
ANYWHERE T dot(Vector<double> a, Vector<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
ANYWHERE Vector<T> cross(Vector<double> a, Vector<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

ANYWHERE inline double norm_squared(Vector<Complex> a) {
  const Vector<double> re{a.x.re, a.y.re, a.z.re};
  const Vector<double> im{a.x.im, a.y.im, a.z.im};
  return dot(re, re) + dot(im, im);
}

/// i k x u, for the mode of wave vector `k`.
ANYWHERE inline Vector<Complex> curl(Vector<double> k, Vector<Complex> u) {
  const Vector<Complex> c = cross(k, u);
  return {{-c.x.im, c.x.re}, {-c.y.im, c.y.re}, {-c.z.im, c.z.re}};
}

/// The part of `u` that is free of divergence.
ANYWHERE inline Vector<Complex> project(Vector<double> k, Vector<Complex> u) {
  const double k2 = dot(k, k);
  const Complex along = (k2 > 0 ? 1 / k2 : 0) * dot(k, u);
  return u - Vector<Complex>{k.x * along, k.y * along, k.z * along};
}

template <class T>
struct VectorField {
  Field<T> x, y, z;

  ANYWHERE Vector<T> operator()(Index i, Index j, Index k) const {
    return {x(i, j, k), y(i, j, k), z(i, j, k)};
  }

  ANYWHERE void set(Index i, Index j, Index k, Vector<T> value) const {
    x(i, j, k) = value.x;
    y(i, j, k) = value.y;
    z(i, j, k) = value.z;
  }
};

}  // namespace taylor_green
