# Writes the CSV files in this folder from the installed R and mclust. Run it here: Rscript export.R
data(acidity, banknote, diabetes, thyroid, wdbc, package = "mclust")
tables <- list(
  acidity = data.frame(acidity = acidity),
  banknote = banknote,
  diabetes = diabetes,
  faithful = datasets::faithful,
  iris = datasets::iris,
  precip = data.frame(city = names(datasets::precip), precip = unname(datasets::precip)),
  thyroid = thyroid,
  wdbc = wdbc[c("Diagnosis", "Texture_mean", "Area_extreme", "Smoothness_extreme")]
)
for (name in names(tables)) {
  path <- paste0(name, ".csv")
  write.csv(tables[[name]], path, row.names = FALSE)
  stopifnot(identical(data.matrix(Filter(is.numeric, read.csv(path)), FALSE) + 0, data.matrix(Filter(is.numeric, tables[[name]]), FALSE) + 0))
}
