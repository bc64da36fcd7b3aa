#' Measure formants
#'
#' `fs_measure()` gives the frames that Praat measured and formantstat kept. `fs_inspect()` keeps every frame
#' of one recording, to plot over its spectrogram or to `$export()` for correction in Praat. `fs_source()`
#' names a part of a file wherever a recording is wanted.
#'
#' @param inputs Audio files, tables of formants, manifests or folders; or a data frame of either kind.
#' @param recording,path An audio file.
#' @param ... Further options, by name:
#'   * `channel`: from 1, or `"left"` or `"right"`.
#'   * `start`, `end`: in seconds.
#'   * `textgrid`, `tier`, `labels`: use only these intervals of a TextGrid.
#'   * `formant_set`: which of a table's sets of formants to read.
#'   * `preset`: the name of the measuring settings (not for `fs_source()`).
#'
#'   For `fs_measure()` only:
#'   * `where`: chooses rows of a manifest, as in `list(sex = "M")`.
#'   * `cache`: `FALSE` neither reuses nor keeps measurements.
#'   * `skip_bad`: `TRUE` leaves out bad recordings, with a warning.
#' @return `fs_measure()` gives a data frame with a row for each frame: `time` (s), `F1`, `F2`, `F3`, ...,
#'   `B1`, ... (Hz). With several recordings, `recording`, `speaker` and `session` tell them apart. Keep the
#'   columns `measured` and `audio_quality`: by them, a system checks that frames were measured and recorded
#'   as its own were.
#' @examples
#' folder <- fs_write_example(tempfile())
#' frames <- fs_measure(file.path(folder, "call.wav"), end = 8, cache = FALSE)
#' colMeans(frames[c("F1", "F2", "F3")])
#' @export
fs_measure <- function(inputs, ...) call_python("measure", list(inputs, ...))

#' @rdname fs_measure
#' @export
fs_inspect <- function(recording, ...) call_python("inspect", list(recording, ...))

#' @rdname fs_measure
#' @export
fs_source <- function(path, ...) call_python("Source", list(path, ...))

#' Copy recordings into a poorer channel
#'
#' @param inputs Audio files, a manifest or a folder.
#' @param out The folder for the copies.
#' @param ... Further options, by name:
#'   * `like`: a case recording whose band, codec and noise the copies get.
#'   * `band` (two frequencies in Hz), `codec`, `snr` (dB): set those parts directly.
#'   * `condition`: the copies' condition in their manifest.
#'   * `seed`, `overwrite`; and `where`, `channel`, `start` and `end` as for [fs_measure()].
#' @return The path of the copies' manifest.
#' @examples
#' \dontrun{
#' fs_degrade("reference.csv", "like-the-call", like = "call.wav")
#' }
#' @export
fs_degrade <- function(inputs, out, ...) call_python("degrade", list(inputs, out, ...))
