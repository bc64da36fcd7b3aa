#' Save, load and report
#'
#' The files are the same as those of Python and the shell, so each opens what the others saved.
#'
#' @param x A system, database or calibration, which becomes one file; a fit, which becomes an .rds file of an
#'   `Mclust` object; or a comparison, validation or replication, which becomes a folder with a report.
#' @param path The file or folder. A report is HTML or, if its name ends in .qmd, Quarto source.
#' @param ... `overwrite = TRUE` replaces a case's earlier result or report. `quarto = TRUE` adds Quarto
#'   source to the folder of a comparison or validation.
#' @return `fs_load()` gives the system, database, calibration or fit. The others give `path`, invisibly.
#' @examples
#' path <- fs_save(fs_mclust(faithful, G = 2, model_names = "VVV"), tempfile(fileext = ".rds"))
#' fs_load(path)$bic
#' readRDS(path)$bic
#' @export
fs_save <- function(x, path, ...) {
  if (inherits(x, c("fs_mclust_fit", "Mclust"))) {
    call_python("to_r", list(x, path, ...))
  } else {
    call_method(x, "save", list(path, ...), "a verb such as fs_train() or fs_compare()")
  }
  invisible(path)
}

#' @rdname fs_save
#' @export
fs_load <- function(path) call_python("load", list(path), python())

#' @rdname fs_save
#' @export
fs_report <- function(x, path, ...) {
  if (inherits(x, "fs_system")) x <- x$validation
  call_method(x, "report", list(path, ...), "fs_compare(), fs_validate() or fs_train()")
  invisible(path)
}
