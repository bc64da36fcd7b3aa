#' Results
#'
#' A result is a list of its plain values, such as `fit$loglik` or `validation$trials`, tied to an object in
#' Python. `$` also reaches that object's other members, such as `system$validation`, and its methods, such
#' as `fit$simulate(100)`. Names must be given in full.
#'
#' The tie ends with the R session. After [readRDS()] only the plain values remain, so keep results with
#' [fs_save()].
#'
#' @param x,object A result.
#' @param ... Passed to the method in Python: `parameters = TRUE` for the summary of a fit, for example.
#' @param row.names,optional Not used.
#' @return `summary()` gives the plain values, which print as a summary. `as.data.frame()` gives:
#'
#' | For | A row for each |
#' |---|---|
#' | a fit or prediction | row of data, with its classification |
#' | a system, validation or evaluation | trial |
#' | a comparison | comparison (one), with `log10_lr`, or `NA` and the `reasons` |
#' | a calibration | column of scores, with its weight |
#' | a database | speaker |
#' | an inspection | frame, kept or dropped |
#' | a replication | line of its main table |
#' @examples
#' fit <- fs_mclust(faithful, G = 2, model_names = "VVV")
#' fit$bic
#' summary(fit, parameters = TRUE)
#' head(as.data.frame(fit))
#' fit$simulate(3)
#' @name fs_object
NULL

new_object <- function(object, classes, fields, tibbles) {
  if ("comparison" %in% classes) {
    figures <- c("log10_lr", "log10_lr_unbounded", "score", "statement")
    if (!fields$reportable) fields[figures] <- list(NA_real_, NA_real_, NA_real_, NA_character_)
  }
  if ("mclust_fit" %in% classes && !is.null(fields$subset)) {
    fields$subset <- fields$subset + 1L
  }
  if (any(c("database", "system") %in% classes)) {
    # Their methods change them in place, so a copy of their values would go stale.
    fields <- list()
  }
  structure(fields, python = object, tibbles = tibbles, class = paste0("fs_", c(classes, "object")))
}

is_tied <- function(x) !reticulate::py_is_null_xptr(attr(x, "python"))

python_object <- function(x) {
  if (!is_tied(x)) {
    fail(paste(
      "This result comes from an earlier R session, and only its plain values remain.",
      "Make it again; fs_save() and fs_load() keep systems, fits and calibrations whole."
    ), "session_error")
  }
  attr(x, "python")
}

members <- function(x) reticulate::py_to_r(python()$members(to_python(x)))

# Calls a method of `x`, which must be `what`, the result of one of `makers`.
call_method <- function(x, name, arguments, makers) {
  if (!inherits(x, c("fs_object", "python.builtin.object")) || !name %in% members(x)) {
    fail(sprintf("This needs the result of %s, not a %s.", makers, class(x)[1]))
  }
  call_python(name, arguments, x)
}

#' @export
`$.fs_object` <- function(x, name) {
  if (name %in% names(x)) return(.subset2(x, name))
  value <- receive(python()$member(python_object(x), name), attr(x, "tibbles"))
  if (inherits(value, "fs_method")) function(...) call_python(name, list(...), x) else value
}

#' @importFrom utils .DollarNames
#' @export
.DollarNames.fs_object <- function(x, pattern = "") { # nolint: object_name_linter.
  grep(pattern, if (is_tied(x)) members(x) else names(x), value = TRUE)
}

#' @importFrom reticulate r_to_py
#' @export
r_to_py.fs_object <- function(x, convert = FALSE) python_object(x)

plain_values <- function(x) unclass(x)[names(x)]

#' @rdname fs_object
#' @export
print.fs_object <- function(x, ...) {
  print(summary(x, ...))
  invisible(x)
}

#' @rdname fs_object
#' @export
summary.fs_object <- function(object, ...) {
  text <- if (is_tied(object) && "summary" %in% members(object)) object$summary(...)
  structure(plain_values(object), text = text, class = "summary.fs_object")
}

#' @export
print.summary.fs_object <- function(x, ...) {
  if (is.null(attr(x, "text"))) {
    utils::str(plain_values(x), max.level = 1, no.list = TRUE, give.attr = FALSE)
  } else {
    writeLines(attr(x, "text"))
  }
  invisible(x)
}

#' @rdname fs_object
#' @export
as.data.frame.fs_object <- function(x, row.names = NULL, # nolint: object_name_linter.
                                    optional = FALSE, ...) {
  table <- switch(class(x)[1],
    fs_system = x$validation$trials,
    fs_validation = ,
    fs_evaluation = x$trials,
    fs_database = data.frame(speaker = x$speakers),
    fs_inspection = x$tracks,
    fs_experiment = x$results,
    fs_calibration = data.frame(column = x$columns, weight = x$weights, offset = x$offset),
    fs_rerun = cbind(agrees = x$agrees, as.data.frame(x$result)),
    fs_comparison = data.frame(
      plain_values(x)[c("log10_lr", "log10_lr_unbounded", "score", "statement", "reportable", "optimistic")],
      reasons = paste(x$reasons, collapse = " ")
    ),
    call_method(x, "to_frame", list(...), "a verb that gives a table")
  )
  as.data.frame(table)
}

#' Predictions
#'
#' @param object A result.
#' @param newdata For a fit or a discriminant analysis, new rows, whose columns are matched by name; the
#'   fitted rows by default. For a calibration or an evaluation, a vector of scores or a table of trials.
#' @param ... For a system, the arguments of [fs_compare()]. For a database, those of [fs_identify()].
#' @return For a fit, a result with `classification`, `z`, `uncertainty` and `log_density`. For scores, their
#'   bounded log10 likelihood ratios; a table gets them as the column `log10_lr`. For a system, a comparison;
#'   for a database, a ranking.
#' @examples
#' fit <- fs_mclust(faithful, G = 2, model_names = "VVV")
#' as.data.frame(predict(fit, data.frame(waiting = c(55, 80), eruptions = c(2, 4.5))))
#' @importFrom stats predict
#' @export
predict.fs_object <- function(object, newdata = NULL, ...) {
  if (is.numeric(newdata) && is.null(dim(newdata))) newdata <- as.array(newdata)
  makers <- "fs_mclust(), fs_mclust_da(), fs_calibrate() or fs_train()"
  call_method(object, "predict", list(with_column_names(newdata), ...), makers)
}

#' @rdname predict.fs_object
#' @export
predict.fs_calibration <- function(object, newdata, ...) {
  if (is.data.frame(newdata)) return(object$apply(newdata))
  if (all(object$columns %in% colnames(newdata))) newdata <- newdata[, object$columns, drop = FALSE]
  if (NCOL(newdata) != length(object$columns)) {
    fail(sprintf("Give each trial a score for each of: %s.", toString(object$columns)))
  }
  object$apply(stats::setNames(as.data.frame(newdata), object$columns))$log10_lr
}

#' @rdname predict.fs_object
#' @export
predict.fs_evaluation <- function(object, newdata, ...) {
  if (is.null(object$calibration)) fail("fs_evaluate() fits no calibration. Use fs_cross_validate().")
  predict(object$calibration, newdata)
}

#' @rdname predict.fs_object
#' @export
predict.fs_system <- function(object, ...) fs_compare(object, ...)

#' @rdname predict.fs_object
#' @export
predict.fs_database <- function(object, ...) fs_identify(object, ...)
