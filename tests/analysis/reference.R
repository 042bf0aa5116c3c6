# R's answers, laid out as results.json. Usage: Rscript reference.R JOBS.json
suppressPackageStartupMessages({ library(caret); library(pROC) })
tight <- glm.control(epsilon = 1e-14, maxit = 100)
curve_of <- function(y, s) roc(y, s, levels = 0:1, direction = "<")
exact <- function(hits, trials) as.vector(binom.test(hits, trials)$conf.int)
judged <- function(y, predicted) confusionMatrix(factor(+predicted, 0:1), factor(y, 0:1), positive = "1")
cells <- function(cm) as.list(setNames(as.vector(cm$table), c("tn", "fp", "fn", "tp")))

evaluation <- function(y, s, threshold, tuned) {
  best <- coords(tuned, "best", ret = "threshold", transpose = FALSE)[[1]][1]
  found <- list(
    roc = list(auc = +auc(curve_of(y, s))[1], auc_ci = ci.auc(curve_of(y, s))[c(1, 3)]),
    youden = list(threshold = best, sensitivity = mean(s[y == 1] > best), specificity = mean(s[y == 0] <= best)))
  if (max(s) > 1) return(found)
  cm <- judged(y, s > threshold)
  k <- cells(cm)
  slope <- glm(y ~ qlogis(s), binomial, control = tight)
  level <- glm(y ~ 1, binomial, offset = qlogis(s), control = tight)
  overall <- setNames(as.list(cm$overall[-(3:4)]), c("accuracy", "kappa", "no_information_rate", "accuracy_p_value", "mcnemar_p_value"))
  by_class <- setNames(as.list(cm$byClass[c(1, 2, 5, 7, 11)]), c("sensitivity", "specificity", "precision", "f1", "balanced_accuracy"))
  c(found, list(
    confusion = k,
    metrics = c(overall, by_class, list(
      accuracy_ci = unname(cm$overall[3:4]), mcc = cor(y, s > threshold), brier = mean((y - s)^2),
      negative_predictive_value = cm$byClass[["Neg Pred Value"]],
      sensitivity_ci = exact(k$tp, k$tp + k$fn), specificity_ci = exact(k$tn, k$tn + k$fp),
      precision_ci = exact(k$tp, k$tp + k$fp), negative_predictive_value_ci = exact(k$tn, k$tn + k$fn))),
    calibration = list(
      slope = coef(slope)[[2]], slope_ci = unname(confint.default(slope)[2, ]),
      intercept = coef(level)[[1]], intercept_ci = unname(confint.default(level)[1, ]))))
}

of_scores <- function(job, table) {
  curves <- lapply(table[job$scores], curve_of, y = table$y)
  list(
    scores = Map(function(s, own) evaluation(table$y, s, 0.5, own), table[job$scores], curves),
    score_comparisons = combn(job$scores, 2, simplify = FALSE, function(two) {
      list(first = two[1], second = two[2], delong_p_value = roc.test(curves[[two[1]]], curves[[two[2]]])$p.value)
    }))
}

of_model <- function(job, table) {
  table <- na.omit(table)
  table$ward <- factor(table$ward, sort(enc2utf8(unique(table$ward)), method = "radix"))
  y <- table$y
  n <- length(y)
  by_class <- job$sampling == "stratified"
  set.seed(job$seed)
  train <- if (by_class) createDataPartition(factor(y), p = job$split, list = FALSE)[, 1] else sample(n, round(job$split * n))
  set.seed(job$seed)
  fold <- if (by_class) createFolds(factor(y), job$folds, list = FALSE) else sample(rep(1:job$folds, length.out = n))

  fitted_on <- function(rows) glm(y ~ ., binomial, table[rows, ], control = tight)
  model <- fitted_on(train)
  p <- unname(predict(model, table, type = "response"))
  wald <- cbind(coef(summary(model)), exp(cbind(coef(model), confint.default(model))))
  terms <- sub("^ward", "ward=", rownames(wald))
  coefficients <- lapply(seq_along(terms), function(i) c(
    setNames(as.list(wald[i, 1:5]), c("estimate", "std_error", "z", "p_value", "odds_ratio")),
    list(odds_ratio_ci = unname(wald[i, 6:7]))))

  folds <- sapply(1:job$folds, function(i) {
    truth <- y[fold == i]
    s <- predict(fitted_on(fold != i), table[fold == i, ], type = "response")
    up <- s > job$threshold
    rates <- c(sensitivity = mean(up[truth == 1]), specificity = mean(!up[truth == 0]))
    c(rates, accuracy = mean(up == truth), balanced_accuracy = mean(rates), precision = mean(truth[up]),
      negative_predictive_value = mean(!truth[!up]), f1 = 2 * sum(up & truth) / sum(up, truth),
      mcc = suppressWarnings(cor(up, truth)), auc = if (length(unique(truth)) == 2) auc(curve_of(truth, s)) else NA)
  })
  spread <- function(v) list(count = length(v), mean = mean(v), sd = sd(v), min = min(v), max = max(v))

  x <- model.matrix(y ~ ., table)[, -1]
  axis <- function(v) {
    along <- split(x[train, ] %*% v, y[train])
    gap <- diff(sapply(along, mean))[[1]]
    unit <- function(w) as.list(setNames(sign(gap) * w / norm(w, "2"), terms[-1]))
    list(direction = unit(v), standardised = unit(v * apply(x[train, ], 2, sd)),
         criterion = gap^2 / sum(sapply(along, function(a) sum((a - mean(a))^2))))
  }
  lda <- MASS::lda(x[train, ], y[train])
  posterior <- predict(lda, x[-train, ])$posterior[, 2]
  rival <- curve_of(y[-train], posterior)
  list(
    data = list(rows_used = n, positives = sum(y)),
    holdout = c(evaluation(y[-train], p[-train], job$threshold, curve_of(y[train], p[train])), list(
      coefficients = setNames(coefficients, terms), deviance = model$deviance, aic = model$aic,
      train_auc = auc(curve_of(y[train], p[train]))[1])),
    cross_validation = list(
      accuracy = mean(folds["accuracy", ]), fold_accuracy = folds["accuracy", ],
      metrics = apply(folds, 1, function(v) spread(v[!is.na(v)]))),
    fisher = c(axis(lda$scaling[, 1]), list(
      confusion = cells(judged(y[-train], posterior > job$threshold)), auc = auc(rival)[1],
      delong_p_value = roc.test(curve_of(y[-train], p[-train]), rival)$p.value)),
    pca = axis(prcomp(x[train, ])$rotation[, 1]))
}

answers <- lapply(jsonlite::fromJSON(commandArgs(TRUE)[1], simplifyDataFrame = FALSE), function(job) {
  table <- read.csv(job$table, encoding = "UTF-8")
  if (is.null(job$scores)) of_model(job, table) else of_scores(job, table)
})
cat(jsonlite::toJSON(answers, auto_unbox = TRUE, digits = NA, na = "null"))
