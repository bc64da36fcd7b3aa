"""The two engines that fit mixtures: mclust through rpy2, and the native one."""
