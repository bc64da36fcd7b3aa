#' Fit Gaussian mixtures as mclust does
#'
#' `fs_mclust()` is [mclust::Mclust()], `fs_density_mclust()` is [mclust::densityMclust()], and the other two
#' give the table of BIC or ICL. Missing values and constant columns are refused, not dropped. Your random
#' seed, search path and mclust options stay as they are.
#'
#' @param data A data frame, matrix or vector of numbers.
#' @param G The numbers of components to try; 1 to 9 by default.
#' @param model_names The covariance models to try, such as `"VVV"`; by default all that suit the data.
#' @param ... Further options, by name:
#'   * `engine`: `"mclust"` (as is `"auto"`, the default) calls mclust in this session. `"native"` gives the
#'     same fit sooner.
#'   * `seed`: gives the fit that mclust gives after `set.seed(seed)`; 1 by default.
#'   * `prior`: `TRUE`, or the result of [mclust::priorControl()].
#'   * `control`: the result of [mclust::emControl()].
#'   * `start`: the transformation for the start tree (`"SVD"`, `"VARS"`, `"STD"`, `"SPH"`, `"PCS"` or
#'     `"PCR"`), or a label for each row.
#'   * `subset`: how many rows to draw for the start (2,000 by default), or their numbers.
#' @return A [result][fs_object]. A fit has `model_name`, `G`, `loglik`, `bic`, `pro`, `mean` (G x d), `sigma`
#'   (G x d x d), `z` and `classification`. [as_mclust()] gives it mclust's own class and shapes.
#' @examples
#' fit <- fs_mclust(iris[1:4], G = 2:3, model_names = c("VEV", "VVV"), engine = "native")
#' fit
#' table(fit$classification, iris$Species)
#' @export
fs_mclust <- function(data, G = NULL, model_names = NULL, ...) {
  call_python("mclust", list(with_column_names(data), G, model_names, ...))
}

#' @rdname fs_mclust
#' @export
fs_density_mclust <- function(data, G = NULL, model_names = NULL, ...) {
  call_python("density_mclust", list(with_column_names(data), G, model_names, ...))
}

#' @rdname fs_mclust
#' @export
fs_mclust_bic <- function(data, G = NULL, model_names = NULL, ...) {
  call_python("mclust_bic", list(with_column_names(data), G, model_names, ...))
}

#' @rdname fs_mclust
#' @export
fs_mclust_icl <- function(data, G = NULL, model_names = NULL, ...) {
  call_python("mclust_icl", list(with_column_names(data), G, model_names, ...))
}

#' Discriminant analysis and resampling as in mclust
#'
#' These are [mclust::MclustDA()], [mclust::MclustBootstrap()] and [mclust::mclustBootstrapLRT()].
#'
#' @inheritParams fs_mclust
#' @param classes A label for each row.
#' @param fit A fit from [fs_mclust()], or an `Mclust` object.
#' @param model_name One covariance model.
#' @param ... `engine` and `seed`, and except for a `fit` also `prior`, `control` and `start`, as for
#'   [fs_mclust()]. Besides:
#'   * `fs_mclust_da()`: `G` and `model_names`, for all classes or as a list by class; `model_type`,
#'     `"MclustDA"` or `"EDDA"`.
#'   * `fs_mclust_bootstrap()`: `nboot`; `type`, `"bs"`, `"pb"` or `"jk"`.
#'   * `fs_mclust_bootstrap_lrt()`: `nboot`, `level` and `max_G`.
#' @return A [result][fs_object].
#' @examples
#' analysis <- fs_mclust_da(iris[1:4], iris$Species, model_names = "VEV", model_type = "EDDA")
#' analysis$cross_validate(5)
#' @export
fs_mclust_da <- function(data, classes, ...) {
  call_python("mclust_da", list(with_column_names(data), classes, ...))
}

#' @rdname fs_mclust_da
#' @export
fs_mclust_bootstrap <- function(fit, ...) call_python("mclust_bootstrap", list(fit, ...))

#' @rdname fs_mclust_da
#' @export
fs_mclust_bootstrap_lrt <- function(data, model_name, ...) {
  call_python("mclust_bootstrap_lrt", list(with_column_names(data), model_name, ...))
}

#' Convert to and from mclust's objects
#'
#' `as_mclust()` gives a true `Mclust` or `densityMclust` object, which needs no Python. `as_fs()` goes the
#' other way, and also takes any of formantstat's objects from reticulate, such as `py$system`. The verbs
#' take `Mclust` objects as they are.
#'
#' @param x A fit made here, in Python or by mclust. One with a noise component is refused.
#' @return An `Mclust` object, or a [result][fs_object].
#' @examples
#' model <- as_mclust(fs_mclust(faithful, G = 2, model_names = "VVV"))
#' summary(model)
#' as_fs(model)$mean
#' @export
as_mclust <- function(x) {
  if (inherits(x, "Mclust")) return(x)
  unserialize(call_python("serialised_fit", list(x), python()))
}

#' @rdname as_mclust
#' @export
as_fs <- function(x) {
  if (!inherits(x, c("Mclust", "fs_object", "python.builtin.object"))) {
    fail(sprintf("A %s is neither an Mclust object nor one of formantstat's. Give a fit.", class(x)[1]))
  }
  receive(python()$convert(to_python(x)))
}

mclust_to_fit <- function(model) {
  # These can be large, and are not needed.
  model$call <- NULL
  rownames(model$data) <- rownames(model$z) <- names(model$uncertainty) <- names(model$classification) <- NULL
  call_python("unserialised_fit", list(serialize(model, NULL)), python())
}
