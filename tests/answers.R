# A student's work: every answer from one donnees.csv alone, under its heading.
# Arguments: the target, its positive class, the predictors, the threshold, then the files.
suppressMessages(library(pROC))
set.seed(1)
arguments <- commandArgs(trailingOnly = TRUE)
target <- arguments[1]
predictors <- strsplit(arguments[3], ",")[[1]]
threshold <- as.numeric(arguments[4])

answers_of <- function(file) {
  data <- read.csv(file, check.names = FALSE)
  y <- as.numeric(data[[target]] == arguments[2])
  x <- model.matrix(reformulate(predictors), data)
  train <- data$partie == "apprentissage"
  fit <- function(rows) glm.fit(x[rows, ], y[rows], family = binomial())
  probabilities <- function(rows) plogis(drop(x[!rows, ] %*% coef(fit(rows))))
  p <- probabilities(train)
  truth <- y[!train]
  count <- function(actual, predicted) sum(truth == actual & (p > threshold) == predicted)
  right <- count(1, 1) + count(0, 0)
  majority <- max(mean(truth), 1 - mean(truth))
  recall <- count(1, 1) / sum(truth)
  specificity <- count(0, 0) / sum(1 - truth)
  auc <- ci.auc(roc(truth, p, levels = 0:1, direction = "<"))
  folds <- sapply(sort(unique(data$pli)), function(fold) {
    out <- data$pli == fold
    c(mean((probabilities(!out) > threshold) == y[out]), mean(y[out] == (mean(y) > 0.5)))
  })

  terms <- x[train, -1]
  gap <- colMeans(terms[y[train] == 1, ]) - colMeans(terms[y[train] == 0, ])
  within <- crossprod(residuals(lm(terms ~ y[train])))
  unit <- function(v) v / sqrt(sum(v^2))
  fisher <- unit(solve(within, gap))
  pca <- prcomp(terms)$rotation[, 1]
  pca <- pca * sign(sum(pca * gap))
  criterion <- function(v) sum(v * gap)^2 / drop(v %*% within %*% v)

  answers <- list(
    "Nombre de positifs" = sum(y), "Nombre de négatifs" = sum(1 - y), "Proportion de positifs" = mean(y),
    "Plus forte probabilité" = max(fitted(fit(rep(TRUE, length(y))))),
    "Lignes d’apprentissage" = sum(train), "Positifs d’apprentissage" = sum(y[train]),
    "Lignes de test" = sum(!train), "Positifs de test" = sum(truth),
    "Coefficient" = coef(fit(train)),
    "Exactitude" = right / length(truth), "Rappel" = recall, "Précision" = count(1, 1) / max(1, sum(p > threshold)),
    "Vrais négatifs" = count(0, 0), "Faux négatifs" = count(1, 0),
    "Faux positifs" = count(0, 1), "Vrais positifs" = count(1, 1),
    "Sensibilité" = recall, "Spécificité" = specificity, "Exactitude équilibrée" = (recall + specificity) / 2,
    "Exactitude, borne inférieure" = binom.test(right, length(truth))$conf.int[1],
    "Exactitude, borne supérieure" = binom.test(right, length(truth))$conf.int[2],
    "Exactitude de la règle majoritaire" = majority,
    "Valeur p du test binomial" = binom.test(right, length(truth), majority, "greater")$p.value,
    "AUC" = auc[2], "AUC, borne inférieure" = auc[1], "AUC, borne supérieure" = auc[3],
    "Exactitude moyenne des plis" = mean(folds[1, ]), "Exactitude moyenne de la règle majoritaire" = mean(folds[2, ]),
    "Plis où le modèle l’emporte" = sum(folds[1, ] > folds[2, ]),
    "Axe de Fisher" = fisher, "Axe de l’ACP" = pca, "Poids standardisé" = unit(fisher * apply(terms, 2, sd)),
    "Critère J de Fisher" = criterion(fisher), "Critère J de l’ACP" = criterion(pca)
  )

  # The conclusions, each as the words that set its option apart.
  wald <- coef(summary(glm(y[train] ~ terms, family = binomial)))[-1, ]
  direction <- ifelse(wald[, 1] > 0, "probabilité croît", "probabilité décroît")
  answers[["Conclusion"]] <- ifelse(wald[, 4] < 0.05, direction, "pas significatif")
  gain <- sign(round(recall, 3) - round(specificity, 3))
  answers[["Classe la mieux reconnue"]] <- c("classe négative", "aucune", "classe positive")[gain + 2]
  answers[["Face à la règle majoritaire"]] <- if (answers[["Valeur p du test binomial"]] < 0.05) {
    "significativement mieux"
  } else if (right > max(sum(truth), sum(1 - truth))) "pas significatif" else "ne fait pas mieux"
  answers[["Face au hasard"]] <- if (auc[1] > 0.5) "mieux" else if (auc[3] < 0.5) "moins bien" else "distingue pas"
  labels <- c(Fare = "Tarif", Fam = "Famille à bord", age = "age", dose = "dose", wardb = "= b", wardc = "= c")
  answers[["Terme qui pèse le plus"]] <- labels[colnames(terms)[which.max(abs(answers[["Poids standardisé"]]))]]
  accuracy <- function(rows) mean((probabilities(rows) > threshold) == y[!rows])
  redrawn <- replicate(12, {
    fold <- sample(data$pli)
    c(accuracy(sample(train)), mean(sapply(unique(fold), function(each) accuracy(fold != each))))
  })
  answers[["Estimation la plus stable"]] <- c("holdout", "validation croisée")[which.min(apply(redrawn, 1, sd))]

  for (cut in c(0.5, 0.3)) {
    at <- function(heading) paste(heading, "à", format(cut, decimal.mark = ","))
    answers[[at("Prédictions positives")]] <- sum(p > cut)
    answers[[at("Rappel")]] <- mean(p[truth == 1] > cut)
    answers[[at("Précision")]] <- sum(truth[p > cut]) / max(1, sum(p > cut))
  }
  change <- sign(round(answers[["Précision à 0,3"]], 3) - round(answers[["Précision à 0,5"]], 3))
  answers[["Quand on abaisse le seuil"]] <- c("baisse", "ne change pas", "monte")[change + 2]
  if ("Sex" %in% names(data)) {
    without <- glm(Survived ~ Fare + Fam, binomial, data[train, ])
    with <- update(without, ~ . + Sex)
    answers[["AIC sans le sexe"]] <- AIC(without)
    answers[["AIC avec le sexe"]] <- AIC(with)
    answers[["Meilleur modèle"]] <- if (AIC(with) < AIC(without)) "avec" else "sans"
  }
  lapply(answers, unname)
}

cat(jsonlite::toJSON(lapply(arguments[-(1:4)], answers_of), digits = NA))
