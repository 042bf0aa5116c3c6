# Calls compute(data) in a teacher's R file, for own_code.py. It needs no package.
# Arguments: that file, the table, and the file to write the outcome to.
# The outcome has one line for each number: its R type, its value and its name, with tabs between them.
# After a mistake it is one line: "error", the line of the teacher's file (or NA), and the message.
local({
  paths <- commandArgs(trailingOnly = TRUE)
  if (!l10n_info()[["UTF-8"]]) Sys.setlocale("LC_CTYPE", "C.UTF-8")
  options(device = function(...) pdf(NULL))  # so that a plot leaves no Rplots.pdf

  write_outcome <- function(kind, value, text) {
    lines <- paste(kind, value, gsub("[\t\r\n]+", " ", text), sep = "\t", recycle0 = TRUE)
    writeLines(enc2utf8(lines), paths[3], useBytes = TRUE)
  }

  # The innermost call that has a source reference is the teacher's own line.
  report_mistake <- function(mistake) {
    references <- Filter(Negate(is.null), lapply(sys.calls(), attr, "srcref"))
    own <- Filter(function(each) identical(attr(each, "srcfile")$filename, paths[1]), references)
    write_outcome("error", if (length(own)) own[[length(own)]][1] else NA, conditionMessage(mistake))
    quit(save = "no")
  }

  is_number <- function(value) (is.numeric(value) || is.logical(value)) && length(value) == 1

  withCallingHandlers(error = report_mistake, {
    text <- readLines(paths[1], encoding = "UTF-8", warn = FALSE)
    code <- parse(text = sub("^\ufeff", "", text), srcfile = srcfilecopy(paths[1], text), keep.source = TRUE)
    eval(code, globalenv())
    if (!is.function(globalenv()$compute)) stop("it must define a function compute(data).")
    data <- read.csv(paths[2], check.names = FALSE, na.strings = "", encoding = "UTF-8")
    numbers <- as.list(globalenv()$compute(data))
    if (is.null(names(numbers)) || !all(nzchar(names(numbers))) || anyDuplicated(names(numbers))) {
      stop("compute must return numbers that each have their own name, such as list(aic = 812.4).")
    }
    for (name in names(Filter(Negate(is_number), numbers))) stop("'", name, "' must be a single number.")
    values <- vapply(numbers, function(value) sprintf("%.17g", as.numeric(value)), "")
    write_outcome(vapply(numbers, typeof, ""), values, names(numbers))
  })
})
