# The MPI that ./dev installs in build/mpi on a machine that has none. It is apart from the other
# libraries, so that its mpi.h can never hide that of a cluster's own MPI.
name: crosswave-mpi
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mpich=4.0.3
