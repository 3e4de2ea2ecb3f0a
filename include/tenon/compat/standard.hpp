// Refuses an old C++. The headers that gather others then include nothing, so this is the one
// error.
#pragma once

#if __cplusplus > 201703L
#define TENON_HAS_CXX20
#else
#error \
    "Tenon needs C++20. Compile with -std=c++20, or link the CMake target Tenon::core or Tenon::tenon."
#endif
