log_density <- function(model, data = model$data) {
  as.vector(mclust::dens(data, model$modelName, model$parameters, logarithm = TRUE))
}

made_by_mclust <- function(data, ...) {
  eval(as.call(list(quote(Mclust), data, ..., verbose = FALSE)), asNamespace("mclust"))
}

expect_crosses <- function(data, G, model, prior = NULL) {
  label <- paste(model, G)
  theirs <- made_by_mclust(data, G, model, prior = prior)
  ours <- fs_mclust(data, G, model, prior = prior, engine = "native")
  taken <- as_fs(theirs)
  back <- as_mclust(taken)
  expect_lt(max(abs(predict(taken)$log_density - log_density(theirs))), 1e-10, label = label)
  expect_lt(max(abs(log_density(back) - log_density(theirs))), 1e-10, label = label)
  expect_lt(max(abs(log_density(as_mclust(ours)) - predict(ours)$log_density)), 1e-10, label = label)
  expect_identical(names(back), names(theirs))
  # mclust sometimes repeats VVI's scale as sigmasq.
  fields <- setdiff(names(theirs$parameters$variance), if (model == "VVI") "sigmasq")
  expect_identical(lengths(back$parameters$variance)[fields], lengths(theirs$parameters$variance)[fields])
  expect_identical(capture.output(summary(back, parameters = TRUE)),
                   capture.output(summary(theirs, parameters = TRUE)))
  expect_identical(predict(back)$classification, predict(theirs)$classification)
}

test_that("every covariance model keeps its densities both ways", {
  # Its variances lie nine orders of magnitude apart.
  awkward <- mclust::wdbc[1:200, c("Texture_mean", "Area_extreme", "Smoothness_extreme")]
  for (model in mclust::mclust.options("emModelNames")) {
    expect_crosses(iris[1:4], 3, model)
    expect_crosses(awkward, 2, model)
  }
  for (model in c("EII", "VVI", "VVV")) expect_crosses(iris[1:4], 1, model)
  prior <- mclust::priorControl(shrinkage = 1)
  for (model in c("VII", "EEE", "VEV")) expect_crosses(iris[1:4], 2, model, prior)
  for (model in c("E", "V")) for (G in 1:3) expect_crosses(faithful["waiting"], G, model)
})

test_that("mclust's own plots and resampling work on our fits", {
  for (data in list(faithful, faithful$waiting)) {
    model <- as_mclust(fs_mclust(data, 1:3, engine = "native"))
    for (what in c("BIC", "classification", "uncertainty", "density")) {
      expect_no_error(plot(model, what = what))
    }
    expect_equal(mclust::icl(model), model$icl)
    expect_s3_class(mclust::MclustBootstrap(model, nboot = 3, verbose = FALSE), "MclustBootstrap")
  }
})

test_that("a density estimate stays one", {
  fit <- fs_density_mclust(faithful$waiting, 2, "V", engine = "native")
  model <- as_mclust(fit)
  expect_s3_class(model, c("densityMclust", "Mclust"), exact = TRUE)
  expect_equal(predict(model, c(50, 80)), fit$pdf(c(50, 80)), tolerance = 1e-10)
  expect_no_error(plot(model, what = "diagnostic", type = "qq"))
  expect_s3_class(as_fs(model), "fs_density_fit")
})

test_that("fits cross as .rds files", {
  path <- withr::local_tempfile(fileext = ".rds")
  saveRDS(theirs <- made_by_mclust(faithful, 2:3), path)
  fs_save(fs_load(path), path)
  expect_equal(readRDS(path)$BIC[, ], theirs$BIC[, ])
  expect_equal(log_density(readRDS(path)), log_density(theirs), tolerance = 1e-12)
})

test_that("an Mclust object serves as a UBM, and threads do not keep mclust from this session", {
  ubm <- made_by_mclust(simulated_frames(101:104)[c("F1", "F2", "F3")], 2, "VVV")
  system <- fs_train(simulated_frames(1:12), ubm = ubm)
  expect_equal(system$method$ubm$mean, t(ubm$parameters$mean), ignore_attr = TRUE)
  expect_identical(system$design$engine, "mclust")
  expect_identical(system$design$versions$mclust, as.character(packageVersion("mclust")))
  native <- fs_train(simulated_frames(1:12), ubm = ubm, engine = "native")
  expect_equal(as.data.frame(system), as.data.frame(native))
})
