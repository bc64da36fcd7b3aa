test_that("the mclust engine is this session's mclust, and leaves the session alone", {
  frames <- simulated_frames(1:3)[c("F1", "F2")]
  withr::local_seed(7)
  before <- list(.Random.seed, search(), mclust::mclust.options())
  fit <- fs_mclust(frames, G = 2, model_names = "VVV", engine = "mclust", subset = 100, seed = 3)
  expect_identical(list(.Random.seed, search(), mclust::mclust.options()), before)
  expect_identical(fit$engine, "mclust")
  expect_false("rpy2.rinterface" %in% reticulate::py_eval("list(__import__('sys').modules)"))

  expect_equal(fit$subset, withr::with_seed(3, sample(nrow(frames), 100)))
  table <- mclust::mclustBIC(frames, 2, "VVV", initialization = list(subset = fit$subset), verbose = FALSE)
  expect_equal(fit$bic, table[1, 1])
  expect_equal(fs_mclust(frames, 2, "VVV", engine = "native", subset = fit$subset)$bic, fit$bic)
})

test_that("mclust's own prior and control are taken", {
  prior <- mclust::priorControl(shrinkage = 2, scale = diag(2))
  control <- mclust::emControl(tol = 1e-2)
  ours <- fs_mclust_bic(faithful, 2:3, "VVV", prior = prior, control = control, engine = "native")
  theirs <- mclust::mclustBIC(faithful, 2:3, "VVV", prior = prior, control = control, verbose = FALSE)
  expect_equal(as.data.frame(ours)$bic, as.vector(theirs))
  expect_error(fs_mclust(faithful, control = list(tol = 1)), "emControl", class = "formantstat_input_error")
})

test_that("a fit has R's usual methods", {
  fit <- fs_mclust(faithful, G = 2, model_names = "VVV", engine = "native")
  expect_output(print(fit), "VVV .* with 2 components")
  expect_output(print(summary(fit, parameters = TRUE)), "Mixing probabilities")
  expect_identical(dim(fit$sigma), c(2L, 2L, 2L))
  expect_identical(as.data.frame(fit)$classification, fit$classification)
  expect_identical(predict(fit, faithful[2:1])$classification, fit$classification)
  expect_length(predict(fs_mclust(faithful$waiting, 2, "E"), 70)$classification, 1)
  expect_null(fit$log)
})

test_that("a matrix keeps its column names", {
  fit <- fs_mclust(as.matrix(faithful), G = 2, model_names = "VVV", engine = "native")
  expect_identical(colnames(as_mclust(fit)$data), names(faithful))
  expect_equal(predict(fit, as.matrix(faithful[2:1]))$log_density, predict(fit)$log_density)
})

test_that("plots are drawn on R's device", {
  fit <- fs_mclust(faithful, G = 2, model_names = "VVV", engine = "native")
  path <- withr::local_tempfile(fileext = ".png")
  withr::with_png(path, plot(fit, "density"))
  expect_gt(mean(png::readPNG(path) < 0.9), 0.01)
})

test_that("resampling and discriminant analysis run on both engines", {
  for (engine in c("mclust", "native")) {
    analysis <- fs_mclust_da(
      iris[1:4], iris$Species, model_names = "VEV", model_type = "EDDA", engine = engine
    )
    expect_equal(analysis$loglik, -187.7097, tolerance = 1e-6)
    fit <- fs_mclust(faithful, 2, "VVV", engine = engine)
    expect_identical(nrow(as.data.frame(fs_mclust_bootstrap(fit, nboot = 5))), 12L)
  }
})
