# Writes mclust_output.json from the installed R and mclust. Run it in this folder: Rscript mclust_output.R
# formants.csv is 2,200 frames of one reader of LibriSpeech (Panayotov, Chen, Povey and Khudanpur 2015;
# CC BY 4.0), measured by formantstat. A matrix is written row after row, and NA as null.
suppressMessages(library(mclust))
data(acidity, banknote, diabetes, thyroid, wdbc)
formants <- as.matrix(read.csv("formants.csv"))
examples <- list(
  acidity = acidity, banknote = banknote[-1], diabetes = diabetes[-1], faithful = faithful, iris = iris[-5],
  precip = precip, thyroid = thyroid[-1], wdbc = wdbc[c("Texture_mean", "Area_extreme", "Smoothness_extreme")]
)
flowers <- examples$iris
output <- list()
keep <- function(name, values) output[[name]] <<- as.numeric(if (is.matrix(values)) t(unclass(values)) else values)
keep_parameters <- function(name, parameters) {
  keep(paste(name, "pro"), parameters$pro)
  keep(paste(name, "mean"), as.numeric(parameters$mean))
  keep(paste(name, "sigma"), as.numeric(parameters$variance$sigma))
}
keep_fit <- function(name, fit) {
  keep(paste(name, "criteria"), c(fit$G, fit$loglik, fit$df, fit$bic, fit$icl))
  keep_parameters(name, fit$parameters)
}

for (name in names(examples)) {
  fit <- Mclust(examples[[name]], verbose = FALSE)
  keep(paste(name, "bic"), fit$BIC)
  if (fit$d > 1) keep_fit(name, fit)
}
keep("iris prior bic", mclustBIC(flowers, prior = priorControl(), verbose = FALSE))
keep("acidity prior bic", mclustBIC(acidity, prior = priorControl(), verbose = FALSE))
keep("iris equal bic", mclustBIC(flowers, 1:4, c("EEE", "VVV"), control = emControl(equalPro = TRUE)))
keep("faithful icl", mclustICL(faithful, 1:4))

set.seed(1)
keep_fit("formants seed 1", Mclust(formants, 8, "VVV"))
set.seed(7)
keep_fit("formants seed 7", Mclust(formants, 8, "VVV"))
keep_fit("formants 1500", Mclust(formants[1:1500, ], 8, "VVV"))
keep("formants bic", mclustBIC(formants[1:400, 1:3], 1:5))
for (step in c(1, 10, 50)) {
  rounded <- round(formants[1:600, 1:2] / step) * step
  keep(paste("rounded", step, "bic"), mclustBIC(rounded, 1:9, "VVV"))
  keep(paste("rounded", step, "merges"), as.numeric(hc(rounded, use = "SVD")))
}
for (model in c("VVV", "VII", "EII")) for (use in c("VARS", "STD", "SPH", "PCS", "PCR", "SVD")) {
  keep(paste("cut", model, use), as.numeric(hclass(hc(formants[1:80, 1:3], model, use), 6)))
}

for (model in mclust.options("emModelNames")) {
  keep_parameters(paste("mstep", model), mstep(flowers, model, unmap(iris$Species))$parameters)
  keep(paste("me", model), me(flowers, model, unmap(iris$Species))$loglik)
}
geyser <- Mclust(faithful, 2, "VVI")
keep("dens", dens(faithful[1:10, ], "VVI", geyser$parameters, logarithm = TRUE))
keep("predict", predict(geyser, faithful[1:10, ])$z)
keep("sim", sim("VVI", geyser$parameters, 12, seed = 5)[, ])
keep("cdf", cdfMclust(densityMclust(acidity, plot = FALSE), c(4, 5, 6))$y)

for (type in c("bs", "pb", "jk")) {
  set.seed(3)
  se <- summary(MclustBootstrap(geyser, 30, type), what = "se")
  keep(paste("se", type), c(se$pro, se$mean))
}
set.seed(4)
test <- mclustBootstrapLRT(acidity, "V", 39)
keep("lrt observed", test$obs)
keep("lrt replicates", t(test$boot))
keep("lrt p", test$p.value)

for (type in c("MclustDA", "EDDA")) {
  fit <- MclustDA(flowers, iris$Species, modelType = type)
  keep(paste(type, "criteria"), c(fit$loglik, fit$df, fit$bic))
  set.seed(2)
  folds <- cvMclustDA(fit, 7)
  keep(paste(type, "cv"), c(folds$ce, folds$se.ce, folds$brier, folds$se.brier))
}

for (seed in c(1, -5, 2147483647)) {
  set.seed(seed)
  keep(paste("random", seed), c(runif(3), rnorm(3), sample(100000, 5), sample(2e7, 5), sample(4, replace = TRUE)))
}

numbers <- function(values) paste(ifelse(is.na(values), "null", sprintf("%.13g", values)), collapse = ",")
entries <- sprintf('"%s": [%s]', names(output), vapply(output, numbers, ""))
made_by <- sprintf('"made by": "R %s, mclust %s"', getRversion(), packageVersion("mclust"))
writeLines(c("{", paste(c(made_by, entries), collapse = ",\n"), "}"), "mclust_output.json")
