cmake_minimum_required(VERSION 3.25)
project(sum LANGUAGES CXX)

find_package(crosswave 0.1 REQUIRED)

enable_testing()
crosswave_add_test(sum_test sum_test.cu)
