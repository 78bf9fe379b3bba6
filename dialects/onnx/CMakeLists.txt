add_subdirectory(file)
add_subdirectory(infer)
add_subdirectory(eval)
add_subdirectory(verify)
