#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

// The statement comes last, since it may have commas.
#define EXPECT_FAILS_WITH(text, ...) \
  EXPECT_EXIT((__VA_ARGS__), ::testing::ExitedWithCode(1), ::testing::HasSubstr(text))

// In a process of its own, so that a failed assertion fails one test.
#define EXPECT_PASSES(...) \
  EXPECT_EXIT(((__VA_ARGS__), std::_Exit(0)), ::testing::ExitedWithCode(0), ::testing::IsEmpty())
