# Write public tables, each with its target as `y`, and the folds that reportgen draws for it first.
# Identifiers are left out, and so are columns that are known only after the outcome, such as a follow-up time.

export <- function(package, name, target, positive, without = c()) {
  suppressWarnings(data(list = name, package = package))  # The tables of survival come with library() instead.
  table <- as.data.frame(get(name))
  y <- +(table[[target]] == positive)
  table <- cbind(table[setdiff(names(table), c(target, without))], y = y)[!is.na(y), ]
  file <- sprintf("public/%s-%s", package, name)
  write.csv(table, paste0(file, ".csv"), row.names = FALSE, na = "")
  set.seed(1234)
  writeLines(as.character(caret::createFolds(factor(table$y), 10, list = FALSE)), paste0(file, ".folds"))
}

library(survival)
invisible(loadNamespace("caret"))
dir.create("public", showWarnings = FALSE)
export("survival", "flchain", "death", 1, c("futime", "chapter"))
export("survival", "nwtco", "rel", 1, c("seqno", "edrel", "in.subcohort"))
export("survival", "rotterdam", "death", 1, c("pid", "rtime", "recur", "dtime"))
export("survival", "mgus2", "death", 1, c("id", "ptime", "pstat", "futime"))
export("caret", "GermanCredit", "Class", "Bad")
export("modeldata", "credit_data", "Status", "bad")
export("modeldata", "mlc_churn", "churn", "yes")
export("modeldata", "lending_club", "Class", "bad")
export("modeldata", "stackoverflow", "Remote", "Remote")

# These have under 500 rows.
export("MASS", "birthwt", "low", 1, "bwt")
export("MASS", "Pima.te", "type", "Yes")
export("MASS", "Pima.tr2", "type", "Yes")
export("MASS", "crabs", "sex", "M", "index")
export("MASS", "cats", "Sex", "M")
export("MASS", "Melanoma", "ulcer", 1, c("time", "status"))
export("MASS", "survey", "Sex", "Male")
export("MASS", "Cars93", "Origin", "USA", c("Manufacturer", "Model", "Make"))
export("MASS", "synth.tr", "yc", 1)
export("MASS", "UScrime", "So", 1, "y")
export("boot", "urine", "r", 1)
export("boot", "nodal", "r", 1, "m")
export("rpart", "kyphosis", "Kyphosis", "present")
export("pROC", "aSAH", "outcome", "Poor", "gos6")
export("survival", "lung", "status", 2, c("time", "inst"))
export("survival", "pbc", "status", 2, c("id", "time"))
export("modeldata", "penguins", "sex", "male")
export("modeldata", "scat", "Species", "bobcat")
export("modeldata", "ad_data", "Class", "Impaired")
export("datasets", "infert", "case", 1, c("stratum", "pooled.stratum"))
