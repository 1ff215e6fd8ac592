// Declares cases of the matrix under the names that hip-tests gives them.
#pragma once

#include "matrix.hpp"

#include <catch2/catch_template_test_macros.hpp>

#define INTEGERS int, unsigned int, long long, unsigned long, unsigned long long
#define FLOATS float, double
#define NUMBERS INTEGERS, FLOATS

// `part` is a matrix_part's initializers, in parentheses. The types follow it.
#define UNWRAPPED(...) __VA_ARGS__
#define MATRIX_CASE(name, tags, part, ...)                   \
  TEMPLATE_TEST_CASE(name, "[atomics]" tags, __VA_ARGS__) {  \
    check_matrix(value_type_of<TestType>, {UNWRAPPED part}); \
  }

// A case for each pattern. `part` ends before matrix_part::patterns, and `rest` follows that.
#define CASE_PER_PATTERN(stem, same, tags, part, rest, ...)                                   \
  MATRIX_CASE(stem same, tags,                                                                \
              (UNWRAPPED part, {pattern::edge_pairs, pattern::same_address}, UNWRAPPED rest), \
              __VA_ARGS__)                                                                    \
  MATRIX_CASE(stem "Adjacent_Addresses", tags,                                                \
              (UNWRAPPED part, {pattern::adjacent}, UNWRAPPED rest), __VA_ARGS__)             \
  MATRIX_CASE(stem "Scattered_Addresses", tags,                                               \
              (UNWRAPPED part, {pattern::scattered}, UNWRAPPED rest), __VA_ARGS__)

namespace crosswave::unit {

using atomics::arrangement;
using atomics::pattern;

}  // namespace crosswave::unit
