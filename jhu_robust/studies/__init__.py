"""The four studies of Gupta et al. 2019: vocabulary size, noise, domain shift and depth."""
