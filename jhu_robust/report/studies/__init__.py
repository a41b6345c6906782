"""The tables and figures of Gupta et al. 2019, for a run's studies."""
