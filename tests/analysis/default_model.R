# R's default model, laid out as results.json, with glm and Hmisc. Usage: Rscript default_model.R JOBS.json
tight <- glm.control(epsilon = 1e-14, maxit = 100)
z <- qnorm(0.975)

answer <- function(job) {
  table <- read.csv(job$table, na.strings = "", encoding = "UTF-8")
  y <- table$y
  known <- if (is.null(job$test_where)) rep(TRUE, nrow(table)) else table$year == 2025
  quantities <- c("age", "sodium", "dose")

  has_term <- function(gap) min(table(factor(y[gap & known], 0:1))) >= 5
  gaps <- Filter(has_term, lapply(table[c(quantities, "ward")], is.na))
  medians <- sapply(table[known, quantities], median, na.rm = TRUE)
  filled <- Map(function(x, m) replace(x, is.na(x), m), table[quantities], medians)
  varied <- Filter(function(x) length(unique(na.omit(x))) >= 10, table[known, quantities])
  knots <- lapply(varied, function(x) unique(quantile(x, c(5, 35, 65, 95) / 100, na.rm = TRUE, names = FALSE)))
  levels <- sort(unique(na.omit(table$ward)), method = "radix")
  ward <- replace(table$ward, is.na(table$ward), if (is.null(gaps$ward)) names(which.max(table(table$ward[known]))) else levels[1])

  columns <- function(name, x, curved) {
    block <- cbind(x, if (name %in% curved) Hmisc::rcspline.eval(x, knots[[name]]))
    `colnames<-`(block, paste0(name, strrep("'", seq_len(ncol(block)) - 1)))
  }
  design <- function(curved) cbind(
    `(Intercept)` = 1, do.call(cbind, Map(columns, quantities, filled, list(curved))),
    sapply(setNames(levels[-1], paste0("ward=", levels[-1])), `==`, ward),
    do.call(cbind, setNames(gaps, sprintf("%s=(missing)", names(gaps)))))
  fit <- function(curved, rows) { X <- design(curved)[rows, ]; glm(y[rows] ~ 0 + X, binomial, control = tight) }

  score_test <- function(name, rows) {
    straight <- fit(NULL, rows)
    if (is.null(job$group)) return(anova(straight, fit(name, rows), test = "Rao")[2, "Pr(>Chi)"])
    # The generalised score test: each group's score of the added terms, net of the fitted ones.
    added <- Hmisc::rcspline.eval(filled[[name]], knots[[name]])[rows, , drop = FALSE]
    net <- lm.wfit(design(NULL)[rows, ], added, straight$weights)$residuals
    scores <- rowsum(net * residuals(straight, "response"), table$id[rows])
    pchisq(sum(colSums(scores) * solve(crossprod(scores), colSums(scores))), ncol(added), lower.tail = FALSE)
  }
  chosen <- function(rows) {
    tests <- sapply(names(knots), score_test, rows)
    curved <- names(which(tests < 0.01))
    list(tests = tests, curved = curved, glm = fit(curved, rows))
  }
  predicted <- function(model, rows) drop(plogis(design(model$curved)[rows, ] %*% coef(model$glm)))

  final <- chosen(known)
  if (all(known)) {
    unit <- if (is.null(job$group)) seq_along(y) else match(table$id, unique(table$id))
    set.seed(1234)
    fold <- sample(rep_len(1:10, max(unit)))[unit]
    models <- lapply(1:10, function(i) chosen(fold != i))
    p <- unsplit(lapply(1:10, function(i) predicted(models[[i]], fold == i)), fold)
    choices <- length(unique(lapply(models, `[[`, "curved")))
  } else {
    p <- predicted(final, !known); choices <- 1
  }

  terms <- colnames(design(final$curved)); beta <- unname(coef(final$glm))
  V <- if (is.null(job$group)) vcov(final$glm) else sandwich::vcovCL(final$glm, table$id[known], type = "HC1")
  variable <- function(name) {
    i <- sub("'+$", "", terms) == name
    found <- list(filled_with = medians[[name]])
    if (name %in% names(knots)) found$linearity_p_value <- final$tests[[name]]
    if (!is.null(job$group)) return(found)
    found$p_value <- pchisq(sum(beta[i] * solve(V[i, i], beta[i])), sum(i), lower.tail = FALSE)
    if (!name %in% final$curved) return(found)
    at <- unname(quantile(table[known, name], 1:3 / 4, na.rm = TRUE))
    basis <- columns(name, at, name)
    against_median <- function(k) {
      change <- basis[k, ] - basis[2, ]; log_ratio <- sum(change * beta[i]); se <- sqrt(sum(change * V[i, i] %*% change))
      list(value = at[k], odds_ratio = exp(log_ratio), odds_ratio_ci = exp(log_ratio + c(-z, z) * se))
    }
    c(found, list(knots = knots[[name]], curve = list(quartiles = lapply(c(1, 3), against_median))))
  }
  judged <- y[if (all(known)) known else !known]
  list(choices = choices, probabilities = predicted(final, seq_along(y)), results = list(
    model = list(
      deviance = deviance(final$glm), aic = AIC(final$glm),
      coefficients = setNames(lapply(beta, function(b) list(estimate = b)), terms),
      variables = sapply(quantities, variable, simplify = FALSE)),
    validation = list(
      rows = length(p), metrics = list(brier = mean((p - judged)^2)),
      roc = list(auc = as.numeric(pROC::auc(judged, p, levels = 0:1, direction = "<"))))))
}

jobs <- jsonlite::fromJSON(commandArgs(TRUE)[1], simplifyDataFrame = FALSE)
cat(jsonlite::toJSON(lapply(jobs, answer), auto_unbox = TRUE, digits = NA))
