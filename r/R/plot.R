#' Plots
#'
#' The figures are those of the reports. They are drawn as images on the current device, so they appear in
#' knitr and take their place in `par(mfrow = )`.
#'
#' @param x A result.
#' @param ... Which figure to draw:
#'
#' | For | Give |
#' |---|---|
#' | a fit | `"classification"`, `"bic"`, `"uncertainty"`, `"density"` or `"surface"`, and any `columns` |
#' | a system, validation or evaluation | `"tippett"`, `"det"`, `"ece"`, `"pav"`, `"bayes_error"` or `"zoo"` |
#' | an inspection | `start` and `end`, in seconds |
#' | a replication | one of `names(x$pictures)` |
#' @return `x`, invisibly.
#' @examples
#' plot(fs_mclust(faithful, G = 2, model_names = "VVV"), "density")
#' @export
plot.fs_object <- function(x, ...) {
  if (!"plot" %in% members(x)) fail(sprintf("An %s has no figure. Try as.data.frame().", class(x)[1]))
  plot(call_python("plot", list(...), x))
  invisible(x)
}

#' @export
plot.fs_system <- function(x, ...) {
  plot(x$validation, ...)
  invisible(x)
}

#' @export
plot.fs_calibration <- function(x, ...) {
  if (length(x$columns) > 1) fail("A fusion has no one curve. Plot the result of fs_cross_validate().")
  scores <- seq(x$score_ranges[1], x$score_ranges[2], length.out = 200)
  plot(scores, x$log10_lr(scores), type = "l", xlab = x$columns, ylab = "log10 LR", ...)
  graphics::abline(h = x$bounds, lty = "dotted")
  invisible(x)
}

#' @export
plot.fs_plot <- function(x, ...) {
  before <- graphics::par(mar = rep(0, 4))
  on.exit(graphics::par(before))
  graphics::plot.new()
  inches <- graphics::par("pin")
  image <- png::readPNG(reticulate::py_to_r(python()$picture(python_object(x), inches[1], inches[2])), TRUE)
  graphics::plot.window(c(0, ncol(image)), c(0, nrow(image)), asp = 1, xaxs = "i", yaxs = "i")
  graphics::rasterImage(image, 0, 0, ncol(image), nrow(image))
  invisible(x)
}

#' @export
print.fs_plot <- function(x, ...) plot(x)
