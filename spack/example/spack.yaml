# spack -e spack/example install
spack:
  repos:
    tenon: $env/../spack_repo/tenon
  specs:
    - tenon +openmp +cli +examples
  view: true
