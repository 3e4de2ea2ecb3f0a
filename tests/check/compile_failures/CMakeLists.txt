add_library(compile_cases OBJECT cases.cpp)
target_link_libraries(compile_cases PRIVATE Tenon::tenon)
tenon_warnings(compile_cases)

# Compiles cases.cpp with `macro` defined, and expects one error, which holds `sentence`.
function(tenon_compile_failure macro sentence)
  string(TOLOWER ${macro} name)
  add_library(fails_${name} OBJECT EXCLUDE_FROM_ALL cases.cpp)
  target_link_libraries(fails_${name} PRIVATE Tenon::tenon)
  target_compile_definitions(fails_${name} PRIVATE ${macro})
  set_target_properties(fails_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME compile_failure.${name}
           COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target fails_${name})
  set_tests_properties(compile_failure.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "error: static assertion failed[^\n]*Tenon: [^\n]*${sentence}"
    FAIL_REGULAR_EXPRESSION "error:.*error:"
    RESOURCE_LOCK build_folder)
endfunction()

tenon_compile_failure(RANGE_SIGNATURE "calls kernel.index")
tenon_compile_failure(TEAM_SIGNATURE "calls kernel.const member_type")
tenon_compile_failure(BIN_OPERATION "only the operation")
tenon_compile_failure(OWN_SCRATCH "request scratch on the policy")
tenon_compile_failure(VIRTUAL_KERNEL "no virtual functions")
tenon_compile_failure(INTEGRAND_SIGNATURE "for a matrix, an integrand takes")
tenon_compile_failure(AUTO_INTEGRAND "may not be auto")
tenon_compile_failure(AUTO_FUNCTIONS "may not be auto")
tenon_compile_failure(RESIDUAL_SIGNATURE "in a residual, an integrand takes")
tenon_compile_failure(VIRTUAL_INTEGRAND "no virtual functions")
tenon_compile_failure(LOAD_FIRST "with the solution first")
tenon_compile_failure(FAR_VIEW "cannot reach the memory space")
tenon_compile_failure(TOO_FEW_ARGUMENTS "one .. for each argument")
tenon_compile_failure(PRINTF_FORMAT "one .. for each argument")
tenon_compile_failure(UNPRINTABLE "a message takes")
tenon_compile_failure(LARGE_CAPTURE "a large object")
tenon_compile_failure(ELEMENT_SIGNATURE "an element functor takes")
tenon_compile_failure(ACCESSOR_SIGNATURE "element matrices are a View, or a functor")
