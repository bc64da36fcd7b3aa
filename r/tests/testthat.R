library(testthat)
library(formantstat)

test_check("formantstat")
