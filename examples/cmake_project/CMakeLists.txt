cmake_minimum_required(VERSION 3.22)
project(small_population LANGUAGES CXX)

find_package(spikevote REQUIRED)
find_package(GTest REQUIRED)

add_executable(population_test population_test.cpp)
target_link_libraries(population_test PRIVATE spikevote::spikevote GTest::gtest_main)
