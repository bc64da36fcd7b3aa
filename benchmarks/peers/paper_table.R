# The 2008 paper's table with mclust, on the tables that plain_praat.py wrote.
# Rscript paper_table.R FOLDER
suppressPackageStartupMessages(library(mclust))
set.seed(1)
files <- list.files(commandArgs(TRUE)[1], "csv$", full.names = TRUE)
speakers <- lapply(files, function(file) head(read.csv(file), 4400))
background <- seq_len(round(length(speakers) * 18 / 68))
feature_sets <- list(
  c("F1", "F2"), c("F2", "F3"), c("F1", "F2", "F3"), c("F1", "F2", "B1", "B2"),
  c("F2", "F3", "B2", "B3"), c("F1", "F2", "F3", "B1", "B2", "B3")
)

fit <- function(rows) {
  model <- Mclust(rows, G = 8, modelNames = "VVV", verbose = FALSE)
  if (is.null(model)) Mclust(rows, G = 8, modelNames = "VVV", prior = priorControl(), verbose = FALSE) else model
}
mean_density <- function(model, rows) {
  mean(dens(data = rows, modelName = "VVV", parameters = model$parameters, logarithm = TRUE))
}

for (features in feature_sets) {
  rows <- lapply(speakers, function(frames) as.matrix(frames[features]))
  ubm <- fit(do.call(rbind, rows[background]))
  part <- function(x, quarters) x[ceiling(4 * seq_len(nrow(x)) / nrow(x)) %in% quarters, ]
  models <- lapply(rows[-background], function(x) fit(part(x, 1:2)))
  tests <- c(lapply(rows[-background], part, 3), lapply(rows[-background], part, 4))
  typical <- vapply(tests, mean_density, 0, model = ubm)
  scores <- vapply(models, function(model) vapply(tests, mean_density, 0, model = model) - typical, typical)
  same <- (row(scores) - 1) %% length(models) + 1 == col(scores)
  errors <- vapply(scores[same], function(at) max(mean(scores[same] < at), mean(scores[!same] >= at)), 0)
  cat(features, sprintf("%.1f%%", 100 * min(errors)), "\n")
}
