#' Replicate published experiments
#'
#' Speaker verification from long-term formants (Becker, Jessen and Grigoras 2008), speaker identification
#' from vowel formants (Almaadeed, Aggoun and Amira 2016), and the results that mclust's authors published.
#'
#' @inheritParams fs_train
#' @param out A folder in which to write results.csv and report.html.
#' @param ... `engine`, as for [fs_mclust()]. With a manifest also `seed`; `where`, `cache` and `skip_bad`, as
#'   for [fs_measure()]; and `studies = FALSE` for the main table alone.
#' @return A [result][fs_object] with `results` and further `tables`.
#' @examples
#' \dontrun{
#' fs_replicate_becker2008(fs_librispeech(), engine = "native", out = "becker2008")
#' }
#' @export
fs_replicate_becker2008 <- function(manifest, ..., out = NULL) {
  saved_in(call_python("replicate_becker2008", list(manifest, ...)), out)
}

#' @rdname fs_replicate_becker2008
#' @export
fs_replicate_almaadeed2016 <- function(manifest, ..., out = NULL) {
  saved_in(call_python("replicate_almaadeed2016", list(manifest, ...)), out)
}

#' @rdname fs_replicate_becker2008
#' @export
fs_replicate_mclust <- function(..., out = NULL) saved_in(call_python("replicate_mclust", list(...)), out)
