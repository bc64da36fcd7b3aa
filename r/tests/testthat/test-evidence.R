test_that("the measures have their closed forms", {
  lrs <- c(2, 1, -0.3, -2, -1, 0.4)
  same <- rep(c(TRUE, FALSE), each = 3)
  cllr <- mean(log2(1 + 10^ifelse(same, -lrs, lrs)))
  expect_equal(fs_cllr(lrs, same), cllr)
  expect_equal(fs_ece(lrs, same, c(0, 0)), c(cllr, cllr))
  expect_equal(fs_cllr_min(lrs, same) + fs_cllr_cal(lrs, same), cllr)
  expect_equal(fs_eer(lrs, same), 1 / 6)
  expect_equal(fs_misleading_rates(lrs, same), c(same_speaker = 1 / 3, different_speaker = 1 / 3))
  expect_equal(fs_pav_log10_lrs(lrs, same), c(Inf, Inf, 0, -Inf, -Inf, 0))
})

test_that("a calibration predicts bounded LRs, and is saved and loaded", {
  result <- fs_cross_validate(simulated_trials())
  calibration <- fs_load(fs_save(result$calibration, withr::local_tempfile()))
  expect_equal(predict(calibration, 1), calibration$offset + calibration$weights)
  expect_identical(predict(result, data.frame(score = 1))$log10_lr, predict(calibration, 1))
  expect_warning(extreme <- predict(calibration, c(-99, 99)), "beyond", class = "formantstat_warning")
  expect_identical(extreme, result$metrics$bounds)
  expect_error(predict(calibration, simulated_trials()), class = "formantstat_leakage_error")
  expect_equal(fs_evaluate(as.data.frame(result))$metrics$cllr, result$metrics$cllr)
  expect_no_error(plot(calibration))
})

test_that("scores are fused from columns or from a matrix", {
  trials <- transform(simulated_trials(), same = known_speaker == questioned_speaker)
  trials$other <- trials$other + 2 * trials$same
  named <- fs_calibrate(trials, columns = c("score", "other"))
  expect_equal(predict(named, cbind(other = 1, score = 2)), predict(named, cbind(2, 1)))
  fused <- fs_calibrate(cbind(trials$score, trials$other), trials$same)
  expect_equal(predict(fused, cbind(2, 1)), fused$offset + sum(fused$weights * c(2, 1)))
})
