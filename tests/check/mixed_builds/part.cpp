// Compiled once for each setting. Only the one that the library was built with has a main.
#include <tenon/config.hpp>

#ifndef OTHER_SETTING
int main() {}
#endif
