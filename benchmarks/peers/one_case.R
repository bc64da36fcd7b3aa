# One speaker fit and its density on the questioned frames, from the tables that plain_praat.py wrote.
# Rscript one_case.R FOLDER
suppressPackageStartupMessages(library(mclust))
set.seed(1)
frames <- lapply(file.path(commandArgs(TRUE)[1], c("1.csv", "2.csv")), function(file) read.csv(file)[-1])
model <- Mclust(frames[[1]], G = 8, modelNames = "VVV", verbose = FALSE)
print(mean(dens(data = frames[[2]], modelName = "VVV", parameters = model$parameters, logarithm = TRUE)))
