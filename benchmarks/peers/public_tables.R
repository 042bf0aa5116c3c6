# Write ten public tables, each with its target as `y`, and the folds that reportgen draws for it by default.
# Identifiers are left out, and so are columns that are known only after the outcome, such as a follow-up time.

export <- function(package, name, target, positive, without = c()) {
  suppressWarnings(data(list = name, package = package))  # The tables of survival come with library() instead.
  table <- as.data.frame(get(name))
  y <- +(table[[target]] == positive)
  table <- cbind(table[setdiff(names(table), c(target, without))], y = y)[!is.na(y), ]
  file <- sprintf("public/%s-%s", package, name)
  write.csv(table, paste0(file, ".csv"), row.names = FALSE, na = "")
  set.seed(1234)
  writeLines(as.character(sample(rep_len(1:10, nrow(table)))), paste0(file, ".folds"))
}

library(survival)
dir.create("public", showWarnings = FALSE)
export("survival", "flchain", "death", 1, c("futime", "chapter"))
export("survival", "nwtco", "rel", 1, c("seqno", "edrel", "in.subcohort"))
export("survival", "rotterdam", "death", 1, c("pid", "rtime", "recur", "dtime"))
export("survival", "mgus2", "death", 1, c("id", "ptime", "pstat", "futime"))
export("MASS", "birthwt", "low", 1, "bwt")
export("caret", "GermanCredit", "Class", "Bad")
export("modeldata", "credit_data", "Status", "bad")
export("modeldata", "mlc_churn", "churn", "yes")
export("modeldata", "lending_club", "Class", "bad")
export("modeldata", "stackoverflow", "Remote", "Remote")
