# reticulate's own conversion of data frames loses pandas' text columns and turns a logical NA into TRUE.

to_python <- function(x) {
  if (is.null(x) || inherits(x, "python.builtin.object")) return(x)
  if (inherits(x, "fs_object")) return(python_object(x))
  if (inherits(x, "Mclust")) return(python_object(mclust_to_fit(x)))
  if (is.data.frame(x)) return(frame_to_python(x))
  if (is.list(x)) return(lapply(x, to_python))
  if (is.raw(x)) return(x)
  if (!is.atomic(x)) fail(sprintf("A %s cannot be used here. Give data, or a file's name.", class(x)[1]))
  if (length(x) == 1 && is.null(dim(x))) return(scalar_to_python(x))
  if (is.character(x)) return(lapply(unname(x), scalar_to_python))
  vector_to_python(x)
}

# Options that R users write in ways of their own.
option_to_python <- function(x, name) {
  if (name %in% c("where", "case", "known_part", "questioned_part") && !is.null(names(x))) {
    x <- as.list(x)
  } else if (name == "subset" && is.numeric(x) && length(x) > 1) {
    x <- x - 1
  } else if (name %in% c("prior", "control") && identical(class(x), "list")) {
    x <- call_python("option", list(name, serialize(x, NULL)), python())
  }
  to_python(x)
}

# numpy's arrays have no names, and new rows are matched to a fit's columns by name.
with_column_names <- function(x) {
  if (is.matrix(x) && !is.null(colnames(x)) && all(nzchar(colnames(x)))) as.data.frame(x) else x
}

scalar_to_python <- function(x) {
  if (is.na(x)) return(NULL)
  if (is.logical(x)) return(as.vector(x))
  if (!is.numeric(x)) return(expand_home(enc2utf8(as.character(x))))
  if (x == round(x) && abs(x) <= .Machine$integer.max) as.integer(x) else as.double(x)
}

expand_home <- function(text) {
  at_home <- which(startsWith(text, "~/"))
  replace(text, at_home, path.expand(text[at_home]))
}

vector_to_python <- function(x) {
  if (is.numeric(x) || is.logical(x)) {
    values <- array(if (anyNA(x)) as.double(x) else as.vector(x), if (is.null(dim(x))) length(x) else dim(x))
    return(reticulate::r_to_py(values)$copy())
  }
  levels <- if (is.factor(x)) levels(x) else unique(as.character(x))
  levels <- levels[!is.na(levels)]
  codes <- match(as.character(x), levels, nomatch = 0L) - 1L
  python()$categorical(as.array(codes), as.list(expand_home(enc2utf8(levels))), is.factor(x))
}

frame_to_python <- function(x) {
  columns <- Map(column_to_python, unname(as.list(x)), names(x))
  python()$frame(as.list(enc2utf8(names(x))), columns, attr(x, "formantstat"))
}

column_to_python <- function(column, name) {
  if (!is.atomic(column) || NCOL(column) > 1) {
    fail(sprintf("The column %s holds a list or a matrix. Leave it out, or make plain columns of it.", name))
  }
  dim(column) <- NULL
  if (is.logical(column) && anyNA(column) && !all(is.na(column))) {
    return(python()$nullable(vector_to_python(column)))
  }
  vector_to_python(column)
}

from_python <- function(x, tibbles) {
  if (!is.list(x)) return(x)
  kind <- x[["_kind"]]
  if (is.null(kind)) return(lapply(x, from_python, tibbles))
  switch(kind,
    numbers = as.vector(replace(x$values, is.na(x$values), NA), x$mode),
    text = text_from_python(x),
    frame = frame_from_python(x, tibbles),
    method = structure(list(), class = "fs_method"),
    object = new_object(x$python, unlist(x$classes), lapply(x$fields, from_python, tibbles), tibbles)
  )
}

text_from_python <- function(x) {
  levels <- as.character(x$levels)
  text <- c(NA, levels)[as.vector(x$codes) + 2]
  if (x$factor) factor(text, levels) else text
}

frame_from_python <- function(x, tibbles) {
  frame <- list2DF(stats::setNames(lapply(x$columns, from_python, tibbles), unlist(x$names)))
  structure(frame, formantstat = x$records, class = c(if (tibbles) c("tbl_df", "tbl"), "data.frame"))
}
