#' Example data
#'
#' `fs_librispeech()` gives formant frames of real read speech, measured from LibriSpeech (Panayotov, Chen,
#' Povey and Khudanpur 2015; CC BY 4.0) after a telephone band and the GSM codec. `fs_write_example()` writes
#' synthesised recordings: reference.csv, new-speakers.csv, suspect.wav, call.wav and other-call.wav. No
#' system trained on either is fit for a case.
#'
#' @param sex `"M"`, `"F"`, or `NULL` for both.
#' @param folder Where to write.
#' @param overwrite Whether to replace files of the same names.
#' @return A data frame of frames with `recording`, `speaker` and `session`; or `folder`, invisibly.
#' @examples
#' head(fs_librispeech())
#' @export
fs_librispeech <- function(sex = "M") call_python("datasets.librispeech", list(sex))

#' @rdname fs_librispeech
#' @export
fs_write_example <- function(folder, overwrite = FALSE) {
  call_python("datasets.write_example", list(folder, overwrite = overwrite))
  invisible(folder)
}
