#' Rank enrolled speakers for a clip
#'
#' Identification is an investigative ranking, not evidence. For a likelihood ratio, use [fs_compare()].
#' `database$add(manifest)` and `database$remove(speakers)` change a database in place, and so every copy of
#' it in this session.
#'
#' @inheritParams fs_train
#' @param database The result of `fs_enrol()` or [fs_load()], or its file.
#' @param inputs The clips: audio, tables of formants, manifests, folders or a data frame of frames.
#' @param ... `where`, `formant_set` and `cache`, as for [fs_measure()]. For `fs_enrol()` also:
#'   * `method`, `features`, `components`, `preset`, `engine`, `seed`, `skip_bad`: as for [fs_train()].
#'   * `background`: other people's recordings, for the method to learn from.
#'   * `vowels`: another language's table of vowels, for the method `"almaadeed2016"`.
#'
#'   For `fs_identify()` also:
#'   * `top`: how many speakers to list for each clip; `NULL` lists all.
#'   * `false_alarm`: the share of strangers' clips that may have a candidate.
#'   * `channel`, `start`, `end`, `textgrid`, `tier`, `labels`: as for [fs_measure()].
#' @return A database; or a data frame with `recording`, `rank`, `speaker`, `score`, `decision` and
#'   `false_alarm_rate`.
#' @examples
#' frames <- fs_librispeech()
#' frames <- frames[frames$speaker %in% unique(frames$speaker)[1:12] & frames$session == "1", ]
#' database <- fs_enrol(frames[frames$time < 30, ])
#' clip <- frames[frames$speaker == frames$speaker[1] & frames$time >= 30, ]
#' fs_identify(database, clip, top = 3)[c("rank", "speaker", "score")]
#' @export
fs_enrol <- function(manifest, ...) call_python("enrol", list(manifest, ...))

#' @rdname fs_enrol
#' @export
fs_identify <- function(database, inputs, ...) call_python("identify", list(database, inputs, ...))
