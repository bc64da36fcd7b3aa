#' @section Python:
#' The work is done by the Python package of the same name, which starts on first use. Install it from the
#' project's folder with `pip install .`, and name that Python before the first call, or in `.Renviron`:
#'
#' ```
#' Sys.setenv(RETICULATE_PYTHON = "/path/to/python")
#' ```
#'
#' For a Python from conda, reticulate also needs conda, mamba or micromamba on `PATH`, or named in
#' `RETICULATE_CONDA`. [fs_doctor()] shows what is in use.
#'
#' @section Conditions:
#' Every error has the class `formantstat_error`, and one of these:
#'
#' | Class | Cause |
#' |---|---|
#' | `formantstat_input_error` | A file, table or argument cannot be used |
#' | `formantstat_saved_file_error` | An input error: a saved file is damaged or of another kind |
#' | `formantstat_output_error` | A result cannot be written, or would destroy something |
#' | `formantstat_fit_error` | No model could be fitted |
#' | `formantstat_leakage_error` | A recording or speaker is on both sides of a line |
#' | `formantstat_engine_error`, `formantstat_worker_error` | mclust, or a parallel worker, failed |
#' | `formantstat_setup_error` | Python or its package is missing |
#' | `formantstat_session_error` | A result is from an earlier R session |
#' | `formantstat_python_error` | Anything else; its `traceback` says where |
#'
#' Warnings have the class `formantstat_warning`.
#' @importFrom mclust Mclust
"_PACKAGE"

#' Show the software in use
#'
#' @return A data frame of `software` and `version`, whose last row says where Python is.
#' @examples
#' fs_doctor()
#' @export
fs_doctor <- function() {
  versions <- c(unlist(call_python("versions", owner = python())), "Python's path" = reticulate::py_exe())
  data.frame(software = names(versions), version = unname(versions))
}

#' Choose where the work runs
#'
#' The results are the same anywhere. By default every core of this machine is used.
#'
#' @param code The calls to run.
#' @param jobs The most cores to use.
#' @param cluster The address of a Dask scheduler.
#' @return The value of `code`.
#' @examples
#' fs_workers(jobs = 1, fs_mclust(faithful, G = 2, model_names = "VVV")$bic)
#' @export
fs_workers <- function(code, jobs = NULL, cluster = NULL) {
  context <- call_python("workers", list(jobs = jobs, cluster = cluster))
  call_python("__enter__", owner = context)
  on.exit(call_python("__exit__", list(NULL, NULL, NULL), context))
  code
}

#' Call any other function of the Python package
#'
#' Arguments, results, warnings and errors are converted as they are for the other verbs.
#'
#' @param .name The function's name, such as `"hc"` or `"datasets.mclust_example"`.
#' @param ... Its arguments.
#' @return Its result.
#' @examples
#' fs_call("VerbalScale")$describe(2.3)
#' @export
fs_call <- function(.name, ...) call_python(.name, list(...))
