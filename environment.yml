# Python with R, mclust and rpy2, and what the R package's checks and the vignettes need.
name: formantstat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - r-base>=4.2
  - r-mclust>=6.1
  - rpy2>=3.5.17
  - r-reticulate
  - r-knitr
  - r-lintr
  - r-png
  - r-rmarkdown
  - r-roxygen2
  - r-testthat
  - r-tibble
  - quarto
