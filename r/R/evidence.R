#' Calibrate and validate any system's scores
#'
#' `fs_cross_validate()` gives each trial a likelihood ratio that was calibrated and bounded without either
#' of its speakers. `fs_calibrate()` gives the calibration alone, for [predict()][predict.fs_object].
#' `fs_evaluate()` measures a `log10_lr` column as it stands, and `fs_bootstrap()` gives 95% intervals from
#' resampling speakers. `fs_join_scores()` makes one table of several systems' scores, to fuse them.
#'
#' @param trials A data frame with `known_speaker`, `questioned_speaker` and `score` (or `log10_lr`).
#' @param scores Such a data frame; or a vector, or a matrix with a column for each system.
#' @param same_speaker For a vector or matrix of scores, which trials are same-speaker trials.
#' @param systems A named list of data frames with `known`, `questioned` and `score`.
#' @param ... Further options, by name:
#'   * `calibrator`: `"logistic"` (the default), `"bigaussian"` or `"kde"`.
#'   * `columns`: the columns of scores. Several are fused.
#'   * `seed`: seeds the intervals (not for `fs_calibrate()`).
#'   * `column`, `replicates`: for `fs_bootstrap()`, the column to measure and the number of resamples.
#' @return A [result][fs_object] with `trials`, `metrics` and `calibration`; a calibration; a list of
#'   intervals; or a data frame.
#' @examples
#' trials <- expand.grid(known_speaker = letters, questioned_speaker = letters)
#' trials$score <- rnorm(nrow(trials), 3 * (trials$known_speaker == trials$questioned_speaker))
#' result <- fs_cross_validate(trials)
#' result
#' predict(result, c(0.5, 2.5))
#' @export
fs_cross_validate <- function(trials, ...) call_python("cross_validate", list(trials, ...))

#' @rdname fs_cross_validate
#' @export
fs_calibrate <- function(scores, same_speaker = NULL, ...) {
  call_python("calibrate", list(scores, same_speaker, ...))
}

#' @rdname fs_cross_validate
#' @export
fs_evaluate <- function(trials, ...) call_python("evaluate", list(trials, ...))

#' @rdname fs_cross_validate
#' @export
fs_bootstrap <- function(trials, ...) call_python("bootstrap", list(trials, ...))

#' @rdname fs_cross_validate
#' @export
fs_join_scores <- function(systems) call_python("join_scores", list(systems))

#' Measures of likelihood ratios
#'
#' @param log10_lrs Base-10 logarithms of likelihood ratios.
#' @param values Those, or plain scores.
#' @param same_speaker Which trials are same-speaker trials.
#' @param log10_prior_odds The prior odds at which to measure.
#' @return
#' * `fs_cllr()`: the log-likelihood-ratio cost. 0 is perfect, and always answering 1 costs 1.
#' * `fs_cllr_min()`, `fs_cllr_cal()`: the cost left after the best monotone calibration, and the rest.
#' * `fs_eer()`: the equal error rate on the ROC's convex hull, as a fraction.
#' * `fs_ece()`: the empirical cross-entropy at each of the prior odds.
#' * `fs_misleading_rates()`: the share of each kind of trial that points the wrong way.
#' * `fs_elub()`: the empirical lower and upper bounds.
#' * `fs_pav_log10_lrs()`: each value after PAV, which has seen the answers and serves evaluation only.
#' @examples
#' lrs <- c(2, 1, -0.3, -2, -1, 0.4)
#' same <- c(TRUE, TRUE, TRUE, FALSE, FALSE, FALSE)
#' fs_cllr(lrs, same)
#' fs_eer(lrs, same)
#' @export
fs_cllr <- function(log10_lrs, same_speaker) call_python("cllr", list(log10_lrs, same_speaker))

#' @rdname fs_cllr
#' @export
fs_cllr_min <- function(values, same_speaker) call_python("cllr_min", list(values, same_speaker))

#' @rdname fs_cllr
#' @export
fs_cllr_cal <- function(log10_lrs, same_speaker) call_python("cllr_cal", list(log10_lrs, same_speaker))

#' @rdname fs_cllr
#' @export
fs_eer <- function(values, same_speaker) call_python("eer", list(values, same_speaker))

#' @rdname fs_cllr
#' @export
fs_ece <- function(log10_lrs, same_speaker, log10_prior_odds = 0) {
  call_python("ece", list(log10_lrs, same_speaker, log10_prior_odds))
}

#' @rdname fs_cllr
#' @export
fs_misleading_rates <- function(log10_lrs, same_speaker) {
  unlist(call_python("misleading_rates", list(log10_lrs, same_speaker)))
}

#' @rdname fs_cllr
#' @export
fs_elub <- function(log10_lrs, same_speaker) call_python("elub", list(log10_lrs, same_speaker))

#' @rdname fs_cllr
#' @export
fs_pav_log10_lrs <- function(values, same_speaker) call_python("pav_log10_lrs", list(values, same_speaker))
